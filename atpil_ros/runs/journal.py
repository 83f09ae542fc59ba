"""Puts every episode on disk before the learner sees it, and gives it back after a resume."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take, Track
from atpil_ros.learning.interfaces import Rig, State
from atpil_ros.packing import pack
from atpil_ros.runs.files import read_packed, write_whole
from atpil_ros.tasks.task import Actor

SUFFIX = "safetensors.zst"


class Journal(Rig):
    """A rig that asks its source only for what is not on disk yet.

    Practice is not kept: it costs nobody's time, and a resumed run repeats it from the seed.
    """

    def __init__(self, source: Rig, folder: Path):
        self._source, self._folder = source, folder
        self.views = source.views
        self.done: Counter[Kind] = Counter()
        folder.mkdir(exist_ok=True)

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        while count > 0:
            if self._next(kind).exists():
                takes = self._reread(kind, actor)
            elif self._next(kind, "end").exists():
                return
            else:
                takes = self._fetch(kind, framings, count, actor)
            for take in takes:
                self.done[kind] += 1
                count -= bool(take.clips)
                # An empty one does not count, but tells of a camera that may have died.
                if take.clips or kind == "demonstration":
                    yield take

    def practise(self, framings: Sequence[Mapping[str, Framing]], actor: Actor) -> list[Take]:
        self._source.seek(self.done)
        self.done["practice"] += len(framings)
        return self._source.practise(framings, actor)

    def kept(self, kind: Kind) -> list[Take]:
        """Return again the episodes that were given out so far."""
        paths = (_path(self._folder, kind, number) for number in range(self.done[kind]))
        return [take for path in paths if (take := _as_take(read_packed(path))).clips]

    def is_empty(self) -> bool:
        return not any(self._folder.iterdir())

    def set_aside(self, view: str, first: int) -> None:
        """Have a view's demonstrations, from this number on, asked for again. None is deleted."""
        aside = Path(tempfile.mkdtemp(prefix="refused-", dir=self._folder))
        for number in range(first, self.done["demonstration"]):
            path = _path(self._folder, "demonstration", number)
            if view in read_packed(path)["clips"]:
                path.rename(aside / path.name)
        self._next("demonstration", "end").unlink(missing_ok=True)

    def _fetch(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None
    ) -> Iterator[Take]:
        self._source.seek(self.done)
        # Where a file was taken away, those after it are still good.
        later = (_path(self._folder, kind, self.done[kind] + gap) for gap in range(count))
        count = next((gap for gap, path in enumerate(later) if path.exists()), count)
        for take in self._source.record(kind, framings, count, actor):
            write_whole(self._next(kind), pack(_as_state(take)))
            count -= 1
            yield take
        if count > 0:
            write_whole(self._next(kind, "end"), b"")

    def _reread(self, kind: Kind, actor: Actor | None) -> Iterator[Take]:
        take = _as_take(read_packed(self._next(kind)))
        if actor and take.robot and take.actions is not None:
            # Play picks each plan by those before it, so it must see this episode begin.
            actor(take.robot.values[:1], slice(0, 1), 0)
        yield take

    def _next(self, kind: Kind, suffix: str = SUFFIX) -> Path:
        return _path(self._folder, kind, self.done[kind], suffix)


def first_take(folder: Path, kind: Kind) -> Take | None:
    path = _path(folder, kind, 0)
    return _as_take(read_packed(path)) if path.exists() else None


def _path(folder: Path, kind: Kind, number: int, suffix: str = SUFFIX) -> Path:
    return folder / f"{kind}-{number:06}.{suffix}"


def _as_state(take: Take) -> State:
    clips = {view: vars(clip) for view, clip in take.clips.items()}
    tracks = {name: vars(track) for name, track in vars(take).items() if isinstance(track, Track)}
    return vars(take) | tracks | {"clips": clips}


def _as_take(state: State) -> Take:
    clips = {view: Track(**clip) for view, clip in state["clips"].items()}
    tracks = {name: Track(**state[name]) for name in ("robot", "commands") if state.get(name)}
    return Take(
        state["duration"], clips, tracks.get("robot"), state["actions"], tracks.get("commands")
    )
