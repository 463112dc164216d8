"""What all estimators share: the model, its spectra, its strengths and its score."""
