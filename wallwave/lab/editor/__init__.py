"""The live floor plan. `bench`, `edits` and `knobs` know nothing of the browser."""
