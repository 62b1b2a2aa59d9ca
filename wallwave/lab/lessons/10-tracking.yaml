format: 2
title: Following a walker
intro: >
  A walker cannot jump, so earlier scans say something about the present place. A **Kalman filter**
  predicts that the walker keeps their velocity, and then corrects that by each new fix. Its
  **process noise** says how much the velocity may change in a second.
predict: |
  The phone scans once a second, with $noise dB of noise. Each scan on its own is off by **$alone**,
  and the line through those fixes is **$alone_length** as long as the walk.

  1. Less process noise gives a smoother path. Does it also give a smaller error?
  2. The walk is over, and you may use later scans too. What does that cure?
try: >
  Lower the process noise step by step, and watch the corners. Find the value with the least error.
  Then do the same for the smoothed path, and for a filter that counts the walker's steps.
answer: |
  1. **Only up to a point.** At 0.3 m/s² the error is $middle. At 0.03 m/s² the jumps are gone, but
     the filter runs on past every turn: it is **$stiff_lag behind** the walker, and off by $stiff.
     A live filter buys smoothness with lag.
  2. **The lag.** A smoother runs backwards as well, so it knows of each turn in time. At 0.3 m/s²
     it is off by $smoothed. At 0.03 m/s² it cuts the corners, but its lag is only $smoothed_lag.

  A live system cannot wait for later scans, but it can count steps, which tell it of a turn at
  once. The filter then needs no guess at the velocity, and is off by $stepped.

given:
  noise: [8, 7, 7.5, 8.5, 9]
conditions: ideal
scenario: office
set:
  access_points.*.networks: 1
  neighbours: null
  survey.scans: 10
  receiver.noise_db: $noise
  walking: {scan_period_s: 1, pause_s: 0, speed_spread: 0}
  walking.step_sd: field
  walking.heading_sd_deg: field
  test.walks:
    - &route {waypoints: [[2, 18], [2, 13], [12, 13], [12, 11], [35, 11], [38, 3], [33, 3], [35, 9], [17, 9], [14, 2]]}
    - *route
    - *route
    - *route
    - *route
    - *route
  methods:
    - wknn
    - {label: kalman, name: kalman, localizer: wknn, steps: false, acceleration_m_s2: 10}
view:
  error_scale_m: 15
  show: [path, error-in-time, cdf, readouts]
controls:
  - label: Process noise
    unit: m/s²
    key: methods.1.acceleration_m_s2
    values: [0.01, 0.03, 0.1, 0.3, 1, 3, 10]
    start: 10
  - label: Filter
    steps:
      live: {}
      smoothed: &smoothed {methods.1.smooth: true}
      with steps: &stepped {methods.1.steps: true}
numbers:
  alone: {measure: mean-error, view.method: wknn}
  alone_length: {measure: path-length, view.method: wknn}
  middle: &middle {measure: mean-error, methods.1.acceleration_m_s2: 0.3}
  stiff: &stiff {measure: mean-error, methods.1.acceleration_m_s2: 0.03}
  stiff_lag: {<<: *stiff, measure: lag}
  smoothed: {<<: [*middle, *smoothed]}
  smoothed_lag: {<<: [*stiff, *smoothed], measure: lag}
  stepped: {<<: *stepped, measure: mean-error}
  error: {measure: mean-error}
  lag: {measure: lag}
  length: {measure: path-length}
readouts:
  Mean error of the filter: error
  Its lag: lag
  Its path over the true length: length
  Mean error of single scans: alone
  Their path over the true length: alone_length
