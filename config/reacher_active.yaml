# Reacher with the default method. docs/settings.md has every key.
/**:
  ros__parameters:
    task: reacher
    scenario: easy
    strategy: information
    discriminator: grounded
    max_demos: 100
    device: auto
