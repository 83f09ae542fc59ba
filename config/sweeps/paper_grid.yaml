# Every combination in the paper, at its 20 seeds: 1,800 runs.
- config: point_paper
  seeds: 20
  vary: &everything
    scenario: [easy, duplicate, adversarial]
    strategy: [uniform, ucb, dissimilarity]
    discriminator: [multiple, single, conditional, film, shared]
- config: reacher_paper
  seeds: 20
  vary: *everything
