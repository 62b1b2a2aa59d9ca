"""The browser lab: a live floor plan, lessons that are data files, and hand-outs of them."""
