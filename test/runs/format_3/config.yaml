/**:
  ros__parameters:
    task: point
    model: ''
    expert: ''
    horizon: 0
    scenario: easy
    cameras:
      x:
        topic: ''
        crop: []
        encoding: ''
        reliability: auto
        perspective: x
        pose: []
        lookat: []
        fovy: 0.0
        hide: []
        noise: 0.0
    whole_pixels: false
    demos: ''
    play: ''
    simulate: true
    joint_states_topic: /joint_states
    commands_topic: /commands
    episodes_topic: /episodes
    objects: {}
    clock: auto
    strategy: information
    discriminator: grounded
    reward_views: all
    iterations: 3
    demos_per_iteration: 2
    demos_per_choice: 1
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
    mismatch:
      mass: 1.0
      damping: 1.0
      delay: 0
    randomise:
      fit: true
      mass: 0.0
      damping: 0.0
      delay: 0
    ppo:
      hidden:
      - 8
      rounds: 3
      episodes: 32
      epochs: 4
      batch_size: 512
      learning_rate: 0.0025
      value_learning_rate: 0.003
      anneal: true
      entropy: 0.0
      discount: 0.97
      gae_lambda: 0.9
      clip: 0.15
      scale_observations: true
      gain: 2.25
      scale_actions: true
      log_std: -0.6
    grounded:
      play_episodes: 24
      refilm: 0.2
      most_cameras: 6
      encoder_steps: 300
      blur: 1.0
      steps: 20
      learning_rate: 0.003
      gradient_penalty: 0.02
    images:
      epochs: 10
      batch_size: 128
      learning_rate: 0.0002
      label_noise: 0.1
      spectral_norm: table
      flip: table
      replay: true
    choosing:
      exploration: 1.0
      memory: 0.9
    robot:
      command_topic: ''
      command: auto
      joints: []
      command_min: []
      command_max: []
      max_rate: []
      position_min: []
      position_max: []
      stop_effort: []
      max_age: 0.0
      max_object_age: 1.0
      emergency_topic: /emergency_stop
      look: false
      home: []
      pause: 3.0
    place:
      azimuth:
      - -180.0
      - 180.0
      elevation:
      - -90.0
      - 0.0
      distance: []
      lookat: []
      fovy: 0.0
      candidates: 120
