"""From a table to `Prepared`, the regular, cleaned series that every estimator starts from."""
