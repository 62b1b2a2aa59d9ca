"""Time-ordered scans in, a path out."""
