"""The estimators. Each turns a prepared series into models, and none imports another."""
