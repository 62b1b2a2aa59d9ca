format: 1
name: Every section
description: ''
seed: 3
materials:
  lead:
    loss_db: [20, 25, 30]
  concrete-floor: {itu: concrete, thickness_m: 0.2}
building:
  floors:
  - height_m: 3
    repeat: 2
    slab: {}
    outline:
      rect: [0, 0, 12, 6]
    rooms:
    - {name: '007', rect: [0, 0, 4, 6], material: brick, corridor: false}
    - {polygon: [[4, 0], [12, 0], [12, 6], [4, 6]], corridor: true}
    walls:
    - {name: W, from: [8, 0], to: [8, 4], material: lead, base_m: 0, height_m: 2}
    doors:
    - {name: D, at: [4, 3], width_m: 0.9}
  tolerance_m: 0.05
access_points:
- {name: AP1, at: [1, 1], floor: 0}
- {name: '10:22:33:44:55:01', at: [11, 5], band: '5', floor: 1}
neighbours: {power_dbm: 0, count: 1, distance_m: 20}
propagation:
  model: log-distance
  exponent: 2.1
  clutter_db_per_m: 0
  environment: office
  wall_loss_scale: 1
  shadowing: {sigma_db: 3, local_share: 0, between: likeliest}
receiver:
  height_m: 1.2
  noise_db: 2
  noise_correlation: 0.5
  sensitivity_dbm: -95
  detection_width_db: 0
  step_db: 1
  fading: rician
  rician_k_db: 7
  body_loss_db: 3
  outliers: {share: 0.05, sigma_db: 15}
  device: {offset_db: 0, offset_sd_db: 0, slope: 1, share: 1}
survey:
  spacing_m: 3
  scans: 2
  share: 1
  mislabelled: {share: 0.1, by_m: 5}
test: {points: 4, scans: 1}
changes:
  device:
  - {name: A, offset_db: -3, offset_sd_db: 0, slope: 1, share: 1}
  - {name: B, offset_db: 0, offset_sd_db: 0, slope: 0.9, share: 1}
  extra_noise_db: 0
  ageing: 0.2
  remove_aps:
    names: [N1]
  move_aps:
    names: [AP1]
    by_m: 2
  repower_aps:
    names: []
    share: 0.5
    by_db: -3
  add_aps:
  - {at: [6, 3], floor: 0}
  add_walls:
  - {from: [10, 0], to: [10, 2], base_m: 0, floor: 0}
  remove_walls:
  - {name: W}
  open_doors:
    names: [D]
methods:
- {name: wknn}
- {name: knn, k: 1}
sweep:
  vary:
    receiver.noise_db: [1, 2]
  trials: 3
