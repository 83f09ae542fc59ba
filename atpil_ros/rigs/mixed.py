"""A rig whose play and demonstrations may come from different places."""

from collections.abc import Iterable, Iterator, Mapping

from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take
from atpil_ros.learning.interfaces import Rig
from atpil_ros.tasks.task import Actor


class MixedRig:
    def __init__(self, views: Iterable[str], sources: Mapping[Kind, Rig]):
        self.views = list(views)
        self._sources = sources

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        source = self._sources["play" if kind == "preview" else kind]
        return source.record(kind, framings, count, actor)
