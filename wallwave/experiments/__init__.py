"""Putting methods to the test: runs, sweeps, the optimum, calibration and placement."""
