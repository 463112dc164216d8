"""The minimum-variance portfolio, and its test on unseen rows."""
