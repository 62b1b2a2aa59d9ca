"""Geometry: floors with their walls and areas, materials, generators and AP layouts."""
