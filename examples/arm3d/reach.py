"""A position-controlled arm reaches for a ball. All methods take and give batches."""

import numpy as np

from atpil_ros.tasks.model import MujocoTask, add_goal

SHOULDER_HEIGHT, LINK = 0.16, 0.25
BENDS = np.array([0, 1.1, 1.7])
"""The waist's, the shoulder's and the elbow's angle where the joints read zero."""


class Reach(MujocoTask):
    horizon = 30
    period = 0.05
    moving = ("elbow", "tip")
    objects = ("goal",)

    def edit(self, spec):
        add_goal(spec, "goal", radius=0.025)

    def start(self, count, rng):
        goals = rng.uniform([0.16, -0.18, 0.07], [0.40, 0.18, 0.36], (count, 3))
        return self.at_rest(count, goal=goals, waist=rng.uniform(-0.05, 0.05, count))

    def reward(self, actions, next_states):
        """Optional, and only for the score."""
        miss = self.place(next_states, "tip") - self.place(next_states, "goal")
        return -np.linalg.norm(miss, axis=1)


def expert(observations):
    """Solve the inverse kinematics, and head there. Observations begin with the joints."""
    angles, (x, y, z) = observations[:, :3], observations[:, 3:6].T
    out, up = np.hypot(x, y), z - SHOULDER_HEIGHT
    half_bend = np.arccos(np.minimum(np.hypot(out, up) / (2 * LINK), 1))
    wanted = np.column_stack([np.arctan2(y, x), np.arctan2(up, out) + half_bend, 2 * half_bend])
    return (0.3 * (wanted - BENDS - angles)).clip(-0.1, 0.1)
