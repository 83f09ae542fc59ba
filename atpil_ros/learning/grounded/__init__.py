"""The default discriminator, which compares learner and expert in terms of the robot's state."""
