"""Error against a setting, over independent trials: `sweep`, and the standard suite `stress`."""
