"""Simulations with a known answer: the lessons, and the experiments of the two papers."""
