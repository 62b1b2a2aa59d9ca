"""Signal strengths in, positions out. Imports nothing else of the project.

`registry` makes a method by name. Each of the `methods` is a `base.Localizer` that sums a survey
up as a `radio_map`, passes it through `stages`, and finds a scan's matches with a `search` index.
`adapters` gives other people's estimators the same rules.
"""
