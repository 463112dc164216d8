"""Many graphs at many lags: the search for the best scores."""
