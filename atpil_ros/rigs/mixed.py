"""A rig whose play and demonstrations may come from different places."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take
from atpil_ros.learning.interfaces import Rig
from atpil_ros.tasks.task import Actor


class MixedRig(Rig):
    def __init__(self, views: Iterable[str], sources: Mapping[Kind, Rig]):
        self.views = list(views)
        self._sources = sources

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        return self._source(kind).record(kind, framings, count, actor)

    def practise(self, framings: Sequence[Mapping[str, Framing]], actor: Actor) -> list[Take]:
        return self._source("practice").practise(framings, actor)

    def seek(self, done: Mapping[Kind, int]) -> None:
        for source in self._sources.values():
            source.seek({kind: n for kind, n in done.items() if self._source(kind) is source})

    def _source(self, kind: Kind) -> Rig:
        return self._sources[kind if kind == "demonstration" else "play"]
