# What choosing well is worth when demonstrations are few and most cameras are blank.
- config: point_active
  seeds: 5
  set: &few {scenario: adversarial, demos_per_iteration: 10}
  vary: &choices
    max_demos: [8, 16, 32]
    strategy: [information, uniform, ucb, dissimilarity]
- config: reacher_active
  seeds: 3
  set: *few
  vary: *choices
