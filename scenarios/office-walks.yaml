name: Office, on foot
description: People walk through the office, and trackers follow them.
seed: 1
building:
  floors:
    - height_m: 3
      outline: {rect: [0, 0, 40, 20]}
      rooms:
        - {name: Office 1, rect: [0, 0, 6, 8]}
        - {name: Office 2, rect: [6, 0, 12, 8]}
        - {name: Office 3, rect: [12, 0, 18, 8]}
        - {name: Stairs, rect: [18, 0, 22, 8], material: concrete}
        - {name: Lab, rect: [22, 0, 32, 8], material: brick}
        - {name: Kitchen, rect: [32, 0, 40, 8]}
        - {name: Open plan, rect: [0, 12, 16, 20]}
        - {name: Meeting, rect: [16, 12, 24, 20], material: glass}
        - {name: Office 4, rect: [24, 12, 30, 20]}
        - {name: Office 5, rect: [30, 12, 36, 20]}
        - {name: Store, rect: [36, 12, 40, 20], material: brick}
      walls:
        - {from: [0, 0], to: [40, 0], material: brick}
        - {from: [40, 0], to: [40, 20], material: brick}
        - {from: [40, 20], to: [0, 20], material: brick}
        - {from: [0, 20], to: [0, 0], material: brick}
        - {name: Screen, from: [8, 15], to: [8, 20], material: wood, height_m: 1.6}
      doors:
        - {at: [4.5, 8]}
        - {at: [7.5, 8]}
        - {at: [16.5, 8]}
        - {name: Fire door, at: [20, 8], material: metal}
        - {name: Lab door, at: [24, 8], width_m: 1.6}
        - {at: [35, 8], width_m: 2, material: open}
        - {at: [12, 12], width_m: 2, material: open}
        - {at: [20, 12], material: glass}
        - {at: [25.5, 12]}
        - {at: [31.5, 12]}
        - {at: [38, 12]}
access_points:
  - {at: [3, 3.5]}
  - {at: [14.5, 2.5]}
  - {at: [27, 3.5]}
  - {at: [37.5, 2.5]}
  - {at: [9.5, 10], networks: 2}
  - {at: [30, 10], networks: 2}
  - {at: [2.5, 17.5]}
  - {at: [13.5, 16.5]}
  - {at: [22, 18]}
  - {at: [34, 17.5]}
neighbours: {count: 18, power_dbm: 10}
survey: {walks: 60}
test: {walks: 16}
methods: [wknn, auto, kalman, particle, auto-track, auto-smooth]
