# Point with the default method. docs/settings.md has every key.
/**:
  ros__parameters:
    task: point
    scenario: easy
    strategy: information
    discriminator: grounded
    max_demos: 100
    device: auto
