# The cells of the paper's Figures 5 to 7 and 10, with our default beside them.
- config: point_paper
  seeds: 5
  vary:
    scenario: [easy, duplicate, adversarial]
    strategy: [uniform, ucb, dissimilarity]
    discriminator: [multiple]
- config: point_paper
  seeds: 5
  vary: {scenario: [easy, duplicate, adversarial], strategy: [ucb], discriminator: [film]}
- config: point_paper
  seeds: 5
  vary: {scenario: [easy], strategy: [uniform], discriminator: [single, conditional, film]}
- config: point_paper
  seeds: 5
  vary: {scenario: [duplicate], strategy: [uniform], discriminator: [shared]}
- config: point_active
  seeds: 5
  vary: {scenario: [easy, duplicate, adversarial]}

- config: reacher_paper
  seeds: 3
  vary:
    scenario: [easy, duplicate, adversarial]
    strategy: [uniform, ucb, dissimilarity]
    discriminator: [multiple]
- config: reacher_paper
  seeds: 3
  vary: {scenario: [easy, duplicate, adversarial], strategy: [ucb], discriminator: [film]}
- config: reacher_paper
  seeds: 3
  vary: {scenario: [easy], strategy: [uniform], discriminator: [single, conditional, film]}
- config: reacher_paper
  seeds: 3
  vary: {scenario: [duplicate], strategy: [uniform], discriminator: [shared]}
- config: reacher_active
  seeds: 3
  vary: {scenario: [easy, duplicate, adversarial]}
