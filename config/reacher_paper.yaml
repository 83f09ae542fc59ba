# Reacher as in the paper's Tables 2 and 5. docs/paper.md says how they were read.
/**:
  ros__parameters:
    task: reacher
    scenario: easy
    strategy: uniform
    discriminator: multiple
    reward_views: chosen
    iterations: 40
    demos_per_iteration: 10
    demos_per_choice: 10
    max_demos: 400
    ppo:
      hidden: [32, 32]
      episodes: 15
      rounds: 10
      learning_rate: 0.00095
      value_learning_rate: 0.0002
      anneal: false
      batch_size: 256
      gae_lambda: 0.97
      entropy: 0.003
      discount: 0.99
      # The paper is silent on the rest.
      epochs: 4
      gain: 1
      optimiser: adam
      clip: 0.2
      log_std: -0.8
    images:
      epochs: 10
      learning_rate: 0.0002
      batch_size: 128
      replay: false
      label_noise: 0.1
    choosing:
      # Not given either. This one fits the shares of blank cameras in appendix B.
      exploration: 20
