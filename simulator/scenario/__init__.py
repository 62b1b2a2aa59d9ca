"""The scenario file: its schema, how it is read and written, and `--set` overrides."""
