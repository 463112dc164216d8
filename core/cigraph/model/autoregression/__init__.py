"""The likelihood of an autoregression. Its complete graph is the reference for all tests."""
