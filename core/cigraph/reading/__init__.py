"""From bytes to a table with a time index, with a record of each decision."""
