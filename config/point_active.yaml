# Point with the default method. docs/settings.md has every key.
/**:
  ros__parameters:
    task: point
    scenario: easy
    strategy: information
    discriminator: grounded
    max_demos: 100
    device: auto
    # So small a robot needs less than the defaults give.
    iterations: 8
    demos_per_iteration: 50
    grounded:
      play_episodes: 150
      encoder_steps: 400
