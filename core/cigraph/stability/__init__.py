"""Can the graph be trusted? Resampling, sliding windows, comparisons, model checks and batches."""
