"""Data for training: many random sites as one data set, and a survey's interpolated map."""
