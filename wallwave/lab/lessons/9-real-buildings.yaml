format: 2
title: From the textbook to a real building
intro: >
  So far, each lesson had one effect in an *ideal* world. A real building has all of them at once,
  and more. Here they come in one at a time, each as large as it was measured in real surveys.
predict: |
  *bayes* asks where a scan is likeliest if its noise is Gaussian. *fcm-rdfl* compares shapes, and
  trusts strong APs most. In the ideal office they are off by **$bayes** and **$shape**.

  1. By what factor does the error of bayes grow in a real building?
  2. Does the same method still win?
try: >
  Add the effects one by one, and read both errors at each step. Which effect costs most? At which
  steps does the lead change hands, and which assumption of bayes has just been broken?
answer: |
  1. It grows **$growth, to $bayes_field**. The weaker signal alone does no harm, since the survey
     records it. What hurts is what the survey cannot record: multipath between its points, and
     whatever differs from one scan to the next.
  2. **No.** fcm-rdfl wins, at **$shape_field**. The ideal world is the very one that bayes
     assumes. Missed APs, the body and another phone are not Gaussian noise, and a method that
     assumes less loses less.

  A simulation favours the method that shares its assumptions. Choose a method under `field`
  conditions, and confirm it on a real survey.

conditions: ideal
scenario: office
set:
  access_points.*.networks: 1
  neighbours: null
  methods: [bayes, fcm-rdfl]
  # So many that chance does not choose the winner.
  test.points: 2000
view:
  at: [21, 10]
  ap: AP5
  method: bayes
  error_scale_m: 12
controls:
  - label: Effects, added up to
    steps:
      ideal:
        view.show: [budget, trace, error-map, cdf]
        view.note: >
          **The textbook's world.** Every AP sends its stated power in all directions, shadowing is
          smooth, and the noise is small, Gaussian and the same on every link.
      weak signal:
        <<: &signal
          propagation.system_loss_db: field
          propagation.clutter_db_per_m: field
          propagation.gain_sd_db: field
          propagation.antenna_sd_db: field
          propagation.wall_saturation_db: field
        view.show: [budget, antenna, error-map, cdf]
        view.note: >
          **Cases, antennas and hands** take a *system* loss from every link, and furniture a
          little with each metre. No two *antennas* are alike, and each further wall costs less.
      multipath:
        <<: &multipath
          <<: *signal
          propagation.shadowing.sigma_db: field
          propagation.shadowing.decorrelation_m: field
          propagation.shadowing.local_share: field
        view.show: [budget, shadowing, error-map, cdf]
        view.note: >
          **Echoes add up differently a step away.** That part of the shadowing is fixed at a
          spot, but far finer than the survey's grid.
      uneven noise:
        <<: &noise
          <<: *multipath
          receiver.noise_db: field
          receiver.noise_spread: field
          receiver.ap_noise_spread: field
          receiver.noise_correlation: field
        view.show: [fingerprint, trace, error-map, cdf]
        view.note: >
          **Some links are far noisier than others,** and one scan's noise carries over to the next.
      missed APs:
        <<: &misses
          <<: *noise
          receiver.detection_width_db: field
          receiver.miss_share: field
          receiver.repeat_share: field
        view.show: [fingerprint, trace, error-map, cdf]
        view.note: >
          **A scan misses weak APs often, and strong ones now and then.** Often the phone only
          repeats its last scan.
      the body:
        <<: *misses
        receiver.body_loss_db: field
        receiver.body_centred: field
        view.show: [fingerprint, trace, error-map, cdf]
        view.note: >
          **The user shades the APs behind them,** and seldom faces the way that the surveyor did.
      another day: &field
        conditions: field
        view.show: [fingerprint, trace, error-map, cdf]
        view.note: >
          **The test is made later, with another phone.** Furniture has moved, and the phone reads
          high or low. With that, these are the `field` conditions.
numbers:
  bayes: {measure: mean-error, view.method: bayes}
  shape: {measure: mean-error, view.method: fcm-rdfl}
  bayes_field: {<<: *field, measure: mean-error, view.method: bayes}
  shape_field: {<<: *field, measure: mean-error, view.method: fcm-rdfl}
  growth: bayes_field / bayes
readouts:
  Mean error of bayes: bayes
  Mean error of fcm-rdfl: shape
