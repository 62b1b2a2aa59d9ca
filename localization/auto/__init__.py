"""`auto`: Bayesian localization on a radio map that tunes itself from the survey."""
