"""A run's policy, commanding a robot."""

from typing import ClassVar

import numpy as np

from atpil_ros.nodes import graph
from atpil_ros.nodes.commanding import CommandingNode
from atpil_ros.runs.deployment import RUN, deployed_run


class PolicyNode(CommandingNode):
    own_parameters: ClassVar = RUN

    def __init__(self) -> None:
        super().__init__(graph.POLICY)
        self._policy = deployed_run(self.get_parameter("run").value, self.settings).policy()

    def object_topics(self) -> dict[str, str]:
        if self.settings.robot.look:
            return {name: graph.object_topic(name) for name in self.task.fixed}
        return super().object_topics()

    def act(self, state: np.ndarray) -> np.ndarray | None:
        return self.wanted(state)

    def wanted(self, state: np.ndarray) -> np.ndarray:
        """Not the policy's own call, which raises on a NaN that the gate must see."""
        limit = self._policy.limit
        action = self._policy.unclipped(self.task.observe(state[None])[0])
        return np.minimum(np.maximum(action, -limit), limit)
