"""Scenario in, signal strengths out. Imports nothing else of the project."""
