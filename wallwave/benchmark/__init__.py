"""Methods by sites, real and simulated, with intervals, ranks and paired tests: `benchmark`."""
