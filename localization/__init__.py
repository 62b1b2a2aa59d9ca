"""Signal strengths in, positions out. Imports nothing else of the project."""
