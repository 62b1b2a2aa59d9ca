format: 1
# The floor of "A Smartphone Indoor Localization Algorithm Based on WLAN Location Fingerprinting
# with Feature Extraction and Clustering", Sensors 17(6):1339, 2017, doi:10.3390/s17061339.
# `Fact` marks what the paper states; the rest is assumed.
name: Site B
description: A replica of the KPCA-APC-ML paper's 80 x 40 m floor, surveyed along its corridors.
building:
  floors:
    # Fact: 80 x 40 m, of which 115 points 2 m apart cover only a seventh.
    # Assumed: that seventh is corridors 4 m wide, between brick rooms.
    - outline:
        polygon: [
          [0, 16], [56, 16], [56, 0], [58, 0], [58, 2], [60, 2], [60, 16], [80, 16],
          [80, 20], [24, 20], [24, 40], [20, 40], [20, 20], [0, 20],
        ]
      rooms:
        - {rect: [0, 0, 14, 16], material: brick}
        - {rect: [14, 0, 28, 16], material: brick}
        - {rect: [28, 0, 42, 16], material: brick}
        - {rect: [42, 0, 56, 16], material: brick}
        - {rect: [60, 0, 70, 16], material: brick}
        - {rect: [70, 0, 80, 16], material: brick}
        - {rect: [0, 20, 10, 40], material: brick}
        - {rect: [10, 20, 20, 40], material: brick}
        - {rect: [24, 20, 38, 40], material: brick}
        - {rect: [38, 20, 52, 40], material: brick}
        - {rect: [52, 20, 66, 40], material: brick}
        - {rect: [66, 20, 80, 40], material: brick}
# Fact: more than 16, in places that the authors did not know. Assumed: 30 at random, half of
# them in the corridors and half, weaker, among the rooms and beyond.
access_points: {count: 15, layout: random}
neighbours: {count: 15, distance_m: 5}
# Fact: one phone. Assumed: wallwave's default shadowing and scan noise, the same for every
# access point, and that weak ones are often missed.
receiver: {detection_width_db: 3}
survey: {spacing_m: 2, scans: 30}  # Fact.
test: {points: 100}                # Fact: 100, at random.
