"""Has a real robot play in real time, whenever the selector or the recorder is ready for it."""

import concurrent.futures
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from rclpy.client import Client
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import Trigger

from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.commanding import CommandingNode
from atpil_ros.robot.playing import Course, Planner
from atpil_ros.seeding import stream

MOST_HOMINGS = 2


class PlayerNode(CommandingNode):
    """Marks episodes with the services that a person would use, and leaves demonstrations alone."""

    def __init__(self) -> None:
        super().__init__(graph.PLAYER)
        rng = stream(self.settings.seed, "player")
        self._planner = Planner(self.task, self.settings, self.limits, rng)
        self._wanted = ""
        self._buttons: dict[str, Client] = {}
        self._thinker = ThreadPoolExecutor(1)
        """Planning takes too long to keep the gate waiting."""
        self._plan: concurrent.futures.Future[Course | None] | None = None
        self._step, self._homings, self._home_since = 0, 0, 0.0
        self._start: Future | None = None
        """The press that began the episode which is running."""
        self.subscribe(String, graph.EXPECTING, self._expect, messages.LATCHED)

    def act(self, state: np.ndarray) -> np.ndarray | None:
        if self._plan is None:
            self._think(state)
        if self._plan is None or not self._plan.done():
            return None
        if (course := self._plan.result()) is None:
            self.gate.stop("no motion from here is safe in the model", time.monotonic())
            return None
        if course.playing and not self._step and not self._has_started():
            return None
        if self._start and self._step == course.playing:
            self._end("save")
        action = self._planner.steer(course, self._step, state)
        self._step += 1
        if self._step == len(course.actions):
            self._plan, self._home_since = None, time.monotonic()
        return action

    def tick(self) -> None:
        if self.gate.mode != "armed":
            self._plan, self._homings = None, 0
            if self._start:
                self._end("discard")
        super().tick()

    def _think(self, state: np.ndarray) -> None:
        now, home = time.monotonic(), self._planner.is_home(state)
        rested = now > self._home_since + self.settings.robot.pause
        if self._wanted == "demonstration":
            self.gate.disarm("a demonstration is wanted, and it only plays", now)
        elif not home and self._homings == MOST_HOMINGS:
            self.gate.stop("the robot does not reach its home position", now)
        elif not home or (rested and self._wanted == "play"):
            self._homings = 0 if home else self._homings + 1
            self._plan, self._step = self._thinker.submit(self._planner.plan, state.copy(), home), 0

    def _has_started(self) -> bool:
        """Press start, and give the plan up if no episode of play is wanted any more."""
        if self._start is None and self._wanted == "play":
            if self._buttons["start"].service_is_ready():
                self._start = self._buttons["start"].call_async(Trigger.Request())
            return False
        if self._start and not self._start.done():
            return False
        reply = self._start and self._start.result()
        if reply and reply.success and reply.message == "play":
            return True
        if reply and reply.success:
            self._end("discard")
        self._plan = self._start = None
        return False

    def _end(self, button: str) -> None:
        self._buttons[button].call_async(Trigger.Request())
        self._start = None

    def _expect(self, message: String) -> None:
        self._wanted, _, node = message.data.partition(" ")
        if self._wanted and not self._buttons:
            names = ("start", "save", "discard")
            self._buttons = {name: self.create_client(Trigger, f"{node}/{name}") for name in names}
