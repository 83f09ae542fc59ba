"""The selector, as the learner sees it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind
from atpil_ros.learning.interfaces import Feedback, Purpose
from atpil_ros.nodes import graph
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.requests import Asker


class RemoteSelector:
    """A `Strategy` that runs in the selector node, and the switch for that node's feeds."""

    def __init__(self, node: AtpilNode):
        self._selector = Asker(node, graph.SELECTOR)

    def choose(self, purpose: Purpose) -> str:
        return str(self._selector.ask(choose=purpose)["view"])

    def update(self, view: str, feedback: Feedback) -> None:
        matrix = None if feedback.information is None else feedback.information.tolist()
        self._selector.ask(update=view, demonstrations=feedback.demonstrations, information=matrix)

    @contextmanager
    def feeds(self, kind: Kind, framings: Mapping[str, Framing], live: bool) -> Iterator[None]:
        self._selector.send(open=dict(framings), live=live, kind=kind)
        topics = ", ".join(map(graph.camera_topic, framings))
        self._selector.reply("" if live else f"a first frame on each of {topics}")
        yield
        self.close_feeds()

    def close_feeds(self) -> None:
        self._selector.ask(open={}, live=False, kind=None)

    def expect(self, kind: str) -> None:
        self._selector.ask(expect=kind)

    def explain_silence(self) -> str:
        return str(self._selector.ask(explain="silence")["cause"])
