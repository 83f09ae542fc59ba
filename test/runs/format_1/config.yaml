/**:
  ros__parameters:
    task: point
    scenario: easy
    cameras: {}
    demos: ''
    play: ''
    simulate: true
    joint_states_topic: /joint_states
    episodes_topic: /episodes
    objects: {}
    clock: auto
    strategy: information
    discriminator: grounded
    reward_views: all
    iterations: 8
    demos_per_iteration: 10
    watch_all: false
    max_demos: 100
    seed: 0
    device: auto
    eval_episodes: 50
    namespace: ''
    timeout: 30.0
    faults:
      noise: 0.0
      exposure: 0.0
      jpeg: 0
      drops: 0.0
      latency: 0.0
      jitter: 0.0
      distractor: false
      static: false
      expert_hue: 0.0
      expert_light:
      - 1.0
      - 1.0
      - 1.0
    ppo:
      hidden:
      - 8
      rounds: 4
      episodes: 128
      epochs: 4
      batch_size: 1024
      learning_rate: 0.0025
      value_learning_rate: 0.003
      discount: 0.97
      gae_lambda: 0.9
      clip: 0.15
      log_std: -0.8
    grounded:
      play_episodes: 200
      encoder_steps: 400
      blur: 1.0
      steps: 10
      learning_rate: 0.003
      gradient_penalty: 0.1
