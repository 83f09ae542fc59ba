"""The selector, as the learner sees it."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind
from atpil_ros.learning.interfaces import Feedback, Purpose, State, Strategy
from atpil_ros.learning.strategies import strategy_class
from atpil_ros.nodes import graph
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.requests import Asker
from atpil_ros.packing import pack, unpack


def to_text(state: State) -> str:
    return base64.b64encode(pack(state)).decode()


def from_text(text: str) -> Any:
    return unpack(base64.b64decode(text))


class RemoteSelector(Strategy):
    """The strategy that runs in the selector node, and the switch for that node's feeds."""

    def __init__(self, node: AtpilNode):
        self._selector = Asker(node, graph.SELECTOR)
        self.needs = strategy_class(node.settings.strategy).needs

    def connect(self) -> None:
        """Have the selector forget whatever an earlier learner told it."""
        self._selector.meet()
        self._selector.ask(reset=True)
        self.close_feeds()

    def choose(self, purpose: Purpose) -> str:
        return str(self._selector.ask(choose=purpose)["view"])

    def update(self, view: str, feedback: Feedback) -> None:
        self._selector.ask(update=view, feedback=to_text(vars(feedback)))

    def state_dict(self) -> State:
        return dict(from_text(self._selector.ask(save=True)["state"]))

    def load_state_dict(self, state: State) -> None:
        self._selector.ask(load=to_text(state))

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

    def give_up(self, view: str) -> None:
        self._selector.ask(give_up=view)

    def explain_silence(self, view: str) -> str:
        return str(self._selector.ask(explain=view)["cause"])
