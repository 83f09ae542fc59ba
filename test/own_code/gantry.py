"""A user's own tasks, good and bad."""

import numpy as np

from atpil_ros.tasks.model import MujocoTask, add_goal
from atpil_ros.tasks.point import Point


class Unscored(MujocoTask):
    horizon = 20
    pixels = 32
    moving = ("tool",)
    objects = ("goal",)

    def edit(self, spec):
        add_goal(spec, height=0.05)

    def start(self, count, rng):
        return self.at_rest(count, goal=rng.uniform(-0.2, 0.2, (count, 2)))


class Fetch(Unscored):
    def reward(self, actions, next_states):
        return -np.linalg.norm(
            self.place(next_states, "tool") - self.place(next_states, "goal"), axis=1
        )


class Walled(Fetch):
    """A wall hides it from low cameras that look towards +x."""

    def edit(self, spec):
        super().edit(spec)
        spec.worldbody.add_geom(type=6, pos=[-0.4, 0, 0], size=[0.01, 3, 3])


def expert(observations):
    return (0.5 * observations[:, 6:8]).clip(-0.025, 0.025)


def one_at_a_time(observation):
    x, y = observation[6:8]
    return [x, y]


def three_actions(observations):
    return observations[:, :3]


class BadEdit(Fetch):
    def edit(self, spec):
        spec.body("typo").pos = [0, 0, 0]


class NoSuchPoint(Fetch):
    moving = ("toool",)


class NoSuchJoint(Fetch):
    def start(self, count, rng):
        return self.at_rest(count, acros=0.1)


class NoSuchObject(Fetch):
    objects = ("ball",)


class LinkAsObject(Fetch):
    objects = ("carriage",)


class StillGoal(Fetch):
    def start(self, count, rng):
        return self.at_rest(count)


class PositionsOnly(Fetch):
    def start(self, count, rng):
        return rng.random((count, 4))


class OneReward(Fetch):
    def reward(self, actions, next_states):
        return -np.linalg.norm(next_states)


class Arrives(Point):
    """Ends at the goal, so a reward for staying alive would keep the learner away from it."""

    horizon = 60

    def ended(self, states):
        return np.abs(states[:, :2] - states[:, 2:]).max(axis=1) < 0.6
