# The paper's Table 3, on a seed that no reported figure uses: 640 runs.
- config: point_paper
  seeds: [0]
  vary: &table
    ppo.learning_rate: [1e-4, 2.5e-4, 5e-4, 1e-3]
    ppo.value_learning_rate: [1e-4, 2.5e-4, 5e-4, 1e-3]
    ppo.batch_size: [32, 64, 128, 256, 512]
    images.learning_rate: [1e-4, 2.5e-4, 5e-4, 1e-3]
- config: reacher_paper
  seeds: [0]
  vary: *table
