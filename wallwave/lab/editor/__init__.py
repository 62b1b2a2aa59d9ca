"""The live floor plan.

A `Bench` is the editor's state, and a `Knob` a slider. Those and the `*_edits` modules know nothing
of the browser.
"""
