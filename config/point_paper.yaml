# Point as in the paper's Tables 1 and 4. docs/paper.md says how they were read.
/**:
  ros__parameters:
    task: point
    scenario: easy
    whole_pixels: true
    strategy: uniform
    discriminator: multiple
    reward_views: chosen
    iterations: 40
    demos_per_iteration: 50
    demos_per_choice: 50
    max_demos: 2000
    ppo:
      hidden: [64, 64]
      episodes: 15
      rounds: 100
      learning_rate: 0.00004
      value_learning_rate: 0.0001
      anneal: false
      batch_size: 512
      gae_lambda: 0.9995
      entropy: 0.0
      discount: 0.99
      # The paper is silent on the rest.
      epochs: 4
      gain: 1
      optimiser: adam
      clip: 0.2
      log_std: 0.7
      scale_observations: false
      scale_actions: false
    images:
      epochs: 10
      learning_rate: 0.0007
      batch_size: 64
      replay: false
      label_noise: 0.5
    choosing:
      # Not given either. This one fits the shares of blank cameras in appendix B.
      exploration: 20
