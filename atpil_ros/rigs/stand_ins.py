"""Lets a run go on without a camera that has died, if another reveals the same."""

import logging
from collections.abc import Iterator, Mapping, Sequence

from atpil_ros.errors import CameraLost
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take
from atpil_ros.learning.grounded.grounding import Grounding
from atpil_ros.learning.interfaces import Rig
from atpil_ros.tasks.task import Actor

MOST_MISSED = 2
"""Recorded episodes in a row without a camera, after which it counts as dead."""


class StandIns(Rig):
    def __init__(self, source: Rig, grounding: Grounding):
        self._source, self._grounding = source, grounding
        self._lost: list[str] = []
        self.views = source.views

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        while True:
            views = [self._alive(view) or view for view in framings]
            framed = {view: framings.get(view) or self._grounding.framings[view] for view in views}
            try:
                missed = 0
                for take in self._source.record(kind, framed, count, actor):
                    missed = 0 if take.clips else missed + 1
                    if take.clips:
                        count -= 1
                        yield take
                    elif missed >= MOST_MISSED and self._stand_in(views[0]):
                        cause = f"camera '{views[0]}' is missing from {missed} episodes in a row."
                        raise CameraLost(views[0], cause)
                return
            except CameraLost as loss:
                self._lost.append(loss.view)
                if not all(map(self._alive, self._lost)):
                    raise
                logging.getLogger("atpil").warning(
                    f"{loss} Going on with '{self._alive(loss.view)}', which reveals as much."
                )

    def practise(self, framings: Sequence[Mapping[str, Framing]], actor: Actor) -> list[Take]:
        return self._source.practise(framings, actor)

    def _alive(self, view: str) -> str | None:
        return self._stand_in(view) if view in self._lost else view

    def _stand_in(self, view: str) -> str | None:
        """Return another camera that reveals all that this one does."""
        known = self._grounding.views
        others = (name for name in known if name not in (view, *self._lost))
        return next(
            (n for n in others if view not in known or known[n].model.covers(known[view].model)),
            None,
        )
