"""One graph at one lag: the constrained maximum-likelihood fit."""
