"""The perspective selector: runs the strategy, and subscribes only to the feeds in use."""

import json
from functools import partial
from typing import Any, ClassVar

import numpy as np
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image
from std_msgs.msg import String
from std_srvs.srv import Trigger

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.learning.interfaces import Feedback, Purpose
from atpil_ros.learning.strategies import make_strategy
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode


class SelectorNode(AtpilNode):
    """Answers the learner's requests, which are JSON: see docs/graph.md."""

    own_parameters: ClassVar = {"pin": "Watch every demonstration through this camera, if set."}

    def __init__(self) -> None:
        super().__init__(graph.SELECTOR)
        if not (verdict := self._check_pin([self.get_parameter("pin")])).successful:
            raise AtpilError(verdict.reason)
        self.add_on_set_parameters_callback(self._check_pin)
        self._strategy = make_strategy(self.settings, self.views)
        self._feeds: list[Subscription] = []
        self._silent: set[str] = set()
        self._request = ""

        self._output = self.advertise(Image, graph.FEED, messages.LOSSLESS)
        self._selected = self.advertise(String, "~/selected", messages.LATCHED)
        self._replies = self.advertise(String, graph.REPLIES, messages.LATCHED)
        self.subscribe(String, graph.REQUESTS, self._serve, messages.LATCHED)
        self.create_service(Trigger, "~/list", self._list)

    def _serve(self, message: String) -> None:
        request = json.loads(message.data)
        self._request = request["id"]
        match request:
            case {"choose": purpose}:
                self._reply(view=self._choose(purpose))
            case {"update": view, "demonstrations": count, "information": matrix}:
                information = None if matrix is None else np.array(matrix)
                self._strategy.update(view, Feedback(count, information))
                self._reply()
            case {"open": views}:
                self._open(views)

    def _choose(self, purpose: Purpose) -> str:
        if purpose != "demonstration":
            return self._strategy.choose(purpose)
        view = self.get_parameter("pin").value or self._strategy.choose(purpose)
        self._selected.publish(String(data=view))
        return str(view)

    def _open(self, views: list[str]) -> None:
        """Hold exactly these subscriptions, and reply once each has delivered a frame."""
        for feed in self._feeds:
            self.destroy_subscription(feed)
        self._silent = set(views)
        self._feeds = [
            self.subscribe(
                Image, graph.camera_topic(view), partial(self._forward, view), messages.LOSSLESS
            )
            for view in views
        ]
        if not views:
            self._reply()

    def _forward(self, view: str, image: Image) -> None:
        image.header.frame_id = view
        self._output.publish(image)
        if view in self._silent:
            self._silent.remove(view)
            if not self._silent:
                self._reply()

    def _reply(self, **values: Any) -> None:
        self._replies.publish(String(data=json.dumps({"id": self._request, **values})))

    def _list(self, _request: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        reply.success, reply.message = True, " ".join(self.views)
        return reply

    def _check_pin(self, parameters: list[Parameter]) -> SetParametersResult:
        for parameter in parameters:
            if parameter.name == "pin" and parameter.value not in ("", *self.views):
                reason = not_one_of("camera", str(parameter.value), self.views)
                return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)
