"""What the pages share: the sidebar, the current data, background jobs and widgets."""
