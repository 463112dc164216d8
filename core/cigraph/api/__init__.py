"""The public functions: validate, prepare, estimate. The dashboard and the CLI call these too."""
