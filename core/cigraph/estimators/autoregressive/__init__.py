"""Autoregressive models under conditional independence constraints (Songsiri, Dahl and Vandenberghe, 2009)."""
