"""People who walk: their routes, their steps, and the scans that their phones report."""
