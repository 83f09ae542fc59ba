"""The perspective selector: runs the strategy, and subscribes only to the feeds in use."""

from functools import partial
from typing import Any, ClassVar

from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image
from std_msgs.msg import String
from std_srvs.srv import Trigger

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.footage.framing import Framing
from atpil_ros.learning.interfaces import Feedback, Purpose
from atpil_ros.learning.strategies import make_strategy
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.remote_selector import from_text, to_text
from atpil_ros.nodes.requests import Answerer
from atpil_ros.rigs.cameras import origins


class SelectorNode(AtpilNode):
    """Answers the learner's requests, which are JSON: see docs/graph.md."""

    own_parameters: ClassVar = {"pin": "Watch every demonstration through this camera, if set."}

    def __init__(self) -> None:
        super().__init__(graph.SELECTOR)
        if not (verdict := self._check_pin([self.get_parameter("pin")])).successful:
            raise AtpilError(verdict.reason)
        self.add_on_set_parameters_callback(self._check_pin)
        self._strategy = make_strategy(self.settings, list(self.cameras))
        self._feeds: list[Subscription] = []
        self._silent: set[str] = set()
        self._jammed = False

        self._output = self.advertise(Image, graph.FEED, messages.LOSSLESS)
        self._selected = self.advertise(String, "~/selected", messages.LATCHED)
        self._learner = Answerer(self, self._serve)
        self.create_service(Trigger, "~/list", self._list)
        self._live = None
        if "live" in origins(self.settings):
            # Imported here because rosbags and OpenCV are slow to load.
            from atpil_ros.nodes.live_feeds import LiveFeeds

            self._live = LiveFeeds(self, self._publish)

    def _serve(self, request: dict[str, Any]) -> None:
        match request:
            case {"choose": purpose}:
                self._learner.reply(view=self._choose(purpose))
            case {"update": view, "feedback": text}:
                self._strategy.update(view, Feedback(**from_text(text)))
                self._learner.reply()
            case {"reset": True}:
                self._strategy = make_strategy(self.settings, list(self.cameras))
                self._learner.reply()
            case {"save": True}:
                self._learner.reply(state=to_text(self._strategy.state_dict()))
            case {"load": text}:
                self._strategy.load_state_dict(from_text(text))
                self._learner.reply()
            case {"open": boxes, "live": live, "kind": kind}:
                self._jammed = False
                if kind == "demonstration":
                    self._selected.publish(String(data=" ".join(boxes)))
                if self._live:
                    self._live.open({v: Framing(*box) for v, box in boxes.items() if live})
                self._open([] if live else list(boxes))
                self.report(f"feeds: {', '.join(boxes) or 'none'}")
            case {"expect": kind} if self._live:
                self._live.expect(kind)
                self._learner.reply()
            case {"give_up": view} if self._live:
                self._live.give_up(view)
                self._learner.reply()
            case {"explain": view} if self._live:
                self._learner.reply(cause=self._live.explain_silence(view))

    def _choose(self, purpose: Purpose) -> str:
        pinned = purpose == "demonstration" and self.get_parameter("pin").value
        return str(pinned or self._strategy.choose(purpose))

    def _open(self, views: list[str]) -> None:
        """Hold exactly these of the world's feeds, and reply once each has delivered a frame."""
        for feed in self._feeds:
            self.destroy_subscription(feed)
        self._silent = set(views)
        self._feeds = [
            self.subscribe(
                Image,
                graph.camera_topic(view),
                partial(self._forward, view),
                messages.LOSSLESS,
                raw=True,
            )
            for view in views
        ]
        if not views:
            self._learner.reply()

    def _forward(self, view: str, image: bytes) -> None:
        """Unopened, since the world has put the camera's name in it."""
        self._publish(image)
        if view in self._silent:
            self._silent.remove(view)
            if not self._silent:
                self._learner.reply()

    def _publish(self, image: Image | bytes) -> None:
        if self._jammed:
            return
        try:
            self._output.publish(image)
        except RuntimeError:
            # Frames for a learner that was killed fill the queue, until the middleware forgets it.
            self._jammed = True
            self.report("nobody takes the frames", ok=False)

    def _list(self, _request: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        reply.success, reply.message = True, " ".join(self.cameras)
        return reply

    def _check_pin(self, parameters: list[Parameter]) -> SetParametersResult:
        for parameter in parameters:
            if parameter.name == "pin" and parameter.value not in ("", *self.cameras):
                reason = not_one_of("camera", str(parameter.value), self.cameras)
                return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)
