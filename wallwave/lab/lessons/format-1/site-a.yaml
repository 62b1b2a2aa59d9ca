format: 1
# The floor of "Indoor localization based on subarea division with fuzzy C-means", 2016,
# doi:10.1177/1550147716661932. `Fact` marks what the paper states; the rest is assumed.
name: Site A
description: A replica of the FCM-RDFL paper's floor, where a scan hears about 7 of 65 access points.
building:
  floors:
    # Fact: 860 m2, with a corridor, 4 offices and 8 classrooms.
    # Assumed: the arrangement, the concrete, and room sizes that fit the survey's spacing.
    - outline: {rect: [0, 0, 52.6, 16.35]}
      rooms:
        - {name: Office 1, rect: [0, 0, 6.3, 6.3], material: concrete}
        - {name: Classroom 1, rect: [6.3, 0, 16.3, 6.3], material: concrete}
        - {name: Classroom 2, rect: [16.3, 0, 26.3, 6.3], material: concrete}
        - {name: Classroom 3, rect: [26.3, 0, 36.3, 6.3], material: concrete}
        - {name: Classroom 4, rect: [36.3, 0, 46.3, 6.3], material: concrete}
        - {name: Office 2, rect: [46.3, 0, 52.6, 6.3], material: concrete}
        - {name: Office 3, rect: [0, 10.05, 6.3, 16.35], material: concrete}
        - {name: Classroom 5, rect: [6.3, 10.05, 16.3, 16.35], material: concrete}
        - {name: Classroom 6, rect: [16.3, 10.05, 26.3, 16.35], material: concrete}
        - {name: Classroom 7, rect: [26.3, 10.05, 36.3, 16.35], material: concrete}
        - {name: Classroom 8, rect: [36.3, 10.05, 46.3, 16.35], material: concrete}
        - {name: Office 4, rect: [46.3, 10.05, 52.6, 16.35], material: concrete}
      doors: [
        {at: [1, 6.3]}, {at: [7.3, 6.3]}, {at: [17.3, 6.3]},
        {at: [27.3, 6.3]}, {at: [37.3, 6.3]}, {at: [47.3, 6.3]},
        {at: [1, 10.05]}, {at: [7.3, 10.05]}, {at: [17.3, 10.05]},
        {at: [27.3, 10.05]}, {at: [37.3, 10.05]}, {at: [47.3, 10.05]},
      ]
# Fact: 5 access points, at least 3 of them heard in every classroom. Assumed: their places.
access_points: [{at: [5, 7]}, {at: [15.5, 9.3]}, {at: [26, 7]}, {at: [37, 9.3]}, {at: [47.5, 7]}]
# Fact: 65 are heard in all; a spot hears 3 to 13, and 7 on average. The paper's other 60 are on
# the floors above and below. Assumed: weak ones along the outer walls stand in for them, with
# their power and the walls chosen to give those counts.
neighbours: {count: 60, distance_m: 1, power_dbm: -26}
receiver: {detection_width_db: 3}
# Assumed: wallwave's default shadowing, scan noise and 30 scans a point, and one phone.
survey:
  # Fact: 3.7 m apart within a room, and 2.6 m across a wall. Assumed: a row along the corridor.
  points: [
    [1.3, 1.3], [5, 1.3], [7.6, 1.3], [11.3, 1.3], [15, 1.3], [17.6, 1.3], [21.3, 1.3], [25, 1.3],
    [27.6, 1.3], [31.3, 1.3], [35, 1.3], [37.6, 1.3], [41.3, 1.3], [45, 1.3], [47.6, 1.3], [51.3, 1.3],
    [1.3, 5], [5, 5], [7.6, 5], [11.3, 5], [15, 5], [17.6, 5], [21.3, 5], [25, 5],
    [27.6, 5], [31.3, 5], [35, 5], [37.6, 5], [41.3, 5], [45, 5], [47.6, 5], [51.3, 5],
    [2.25, 8.2], [5.95, 8.2], [9.65, 8.2], [13.35, 8.2], [17.05, 8.2], [20.75, 8.2], [24.45, 8.2],
    [28.15, 8.2], [31.85, 8.2], [35.55, 8.2], [39.25, 8.2], [42.95, 8.2], [46.65, 8.2], [50.35, 8.2],
    [1.3, 11.35], [5, 11.35], [7.6, 11.35], [11.3, 11.35], [15, 11.35], [17.6, 11.35], [21.3, 11.35], [25, 11.35],
    [27.6, 11.35], [31.3, 11.35], [35, 11.35], [37.6, 11.35], [41.3, 11.35], [45, 11.35], [47.6, 11.35], [51.3, 11.35],
    [1.3, 15.05], [5, 15.05], [7.6, 15.05], [11.3, 15.05], [15, 15.05], [17.6, 15.05], [21.3, 15.05], [25, 15.05],
    [27.6, 15.05], [31.3, 15.05], [35, 15.05], [37.6, 15.05], [41.3, 15.05], [45, 15.05], [47.6, 15.05], [51.3, 15.05],
  ]
test: {points: 68}  # Fact: 68, at random.
