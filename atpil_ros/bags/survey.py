"""What a bag or a live graph holds, and what is wrong with it. Both feed the same Survey."""

from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from atpil_ros.bags import messages
from atpil_ros.bags.clocks import SECOND, measure_timing, timing_problems
from atpil_ros.bags.contact_sheet import ContactSheet
from atpil_ros.bags.reading import Bag, BagError, Topic
from atpil_ros.bags.storage import Raw
from atpil_ros.bags.watchers import (
    CameraWatcher,
    EpisodeWatcher,
    JointWatcher,
    Watcher,
)
from atpil_ros.cameras.decoding import check_encoding
from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.footage.take import KINDS, stamp_of
from atpil_ros.progress import track

LONG_READ = 20_000
"""From this many messages on, progress is shown."""

Report = dict[str, Any]


class TopicSurvey:
    def __init__(self, topic: Topic, watcher: Watcher):
        self.topic, self.watcher = topic, watcher
        self.sensor = topic.type in messages.SENSOR_TYPES
        self.stamped = messages.has_header(topic.type)
        self.received, self.stamps = array("q"), array("q")
        self.malformed = 0

    def add(self, time: int, raw: Raw) -> None:
        if self.stamped:
            try:
                message = messages.deserialize(self.topic.type, raw)
            except BagError:
                self.malformed += 1
                return
            self.stamps.append(stamp_of(getattr(message, "header", message)))
            self.watcher.add(message)
        self.received.append(time)

    def pauses(self) -> list[tuple[int, int]]:
        """Return the receive times between which these markers say that no episode ran."""
        paused = self.watcher.paused if isinstance(self.watcher, EpisodeWatcher) else []
        return list(compress(pairwise(self.received), paused))

    def report(self, end: int, pauses: Sequence[tuple[int, int]]) -> tuple[Report, list[str]]:
        """Only sensors are held to steady timing. Other topics speak when they have news."""
        timing = measure_timing(np.array(self.received), np.array(self.stamps), end, pauses)
        facts = {
            "type": self.topic.stored_type,
            "messages": len(self.received) + self.malformed,
            "qos": self.topic.qos,
        }
        problems = self.watcher.problems()
        if self.malformed:
            problems.append(f"messages that are not a valid {self.topic.type}: {self.malformed}")
        if self.sensor:
            problems += timing_problems(timing)
            if len(self.topic.qos) > 1:
                problems.append(f"{len(self.topic.qos)} publishers share the topic")
            if not facts["messages"]:
                problems.append(_why_silent(self.topic))
        return facts | timing | self.watcher.facts(), problems


class Survey:
    def __init__(self, encodings: Mapping[str, str], sheet: ContactSheet | None = None):
        """`encodings` overrides the encoding of camera topics."""
        for encoding in encodings.values():
            check_encoding(encoding)
        self.encodings = {name.lstrip("/"): encoding for name, encoding in encodings.items()}
        self.sheet = sheet
        self.topics: dict[str, TopicSurvey] = {}

    def watch(self, name: str, topic: Topic) -> TopicSurvey:
        watcher = Watcher()
        if topic.type in messages.CAMERA_TYPES:
            show = partial(self.sheet.add, name) if self.sheet else None
            watcher = CameraWatcher(self.encodings.get(name.lstrip("/"), ""), show)
        elif topic.type == messages.JOINT_STATE:
            watcher = JointWatcher()
        elif messages.is_episode_topic(name, topic.type):
            watcher = EpisodeWatcher()
        self.topics[name] = TopicSurvey(topic, watcher)
        return self.topics[name]

    def report(self, source: str, start: int, end: int, warnings: Sequence[str] = ()) -> Report:
        topics, warnings = {}, list(warnings)
        clocks: dict[str, list[str]] = {}
        pauses = max((survey.pauses() for survey in self.topics.values()), key=len, default=[])
        for name, survey in sorted(self.topics.items()):
            topics[name], problems = survey.report(end, pauses)
            warnings += [f"{name}: {problem.rstrip('.')}." for problem in problems]
            if survey.sensor and (clock := topics[name].get("stamps", {}).get("clock")):
                clocks.setdefault(clock, []).append(name)
        if len(clocks) > 1:
            sides = [f"{', '.join(names)} in {clock} time" for clock, names in clocks.items()]
            warnings.append(
                f"Stamps cannot be matched across clocks: {'; '.join(sides)}. "
                "Give every node the same use_sim_time."
            )
        return {
            "source": source,
            "seconds": round((end - start) / SECOND, 3),
            "topics": topics,
            "episodes": _sum_episodes(topics.values()),
            "warnings": warnings,
        }


def survey_bags(
    source: Path, bags: Sequence[Path], encodings: Mapping[str, str], sheet: ContactSheet | None
) -> Report:
    """Report on one bag, or on several with their own reports under `bags`."""
    if len(bags) == 1:
        with Bag(bags[0]) as bag:
            check_overrides(encodings, {name: topic.type for name, topic in bag.topics.items()})
            return _survey_bag(bag, Survey(encodings, sheet), progress=True)

    reports = []
    for path in track(bags, "inspect"):
        survey = Survey(encodings, sheet)
        try:
            with Bag(path) as bag:
                reports.append(_survey_bag(bag, survey, progress=False))
        except BagError as error:
            reports.append(survey.report(str(path), 0, 0, [str(error)]))
    topics = _sum_topics(reports)
    check_overrides(encodings, {name: facts["type"] for name, facts in topics.items()})
    return {
        "source": str(source),
        "seconds": round(sum(report["seconds"] for report in reports), 3),
        "topics": topics,
        "episodes": _sum_episodes(reports),
        "warnings": list(_folder_warnings(reports, topics)),
        "bags": reports,
    }


def check_overrides(encodings: Collection[str], types: Mapping[str, str]) -> None:
    cameras = [name for name, kind in types.items() if is_camera(kind)]
    for name in encodings:
        if name.lstrip("/") not in [camera.lstrip("/") for camera in cameras]:
            cause = not_one_of("camera", name, cameras) if cameras else "there is no camera topic."
            raise AtpilError(f"--encoding: {cause}")


def is_camera(type_name: str) -> bool:
    return messages.full_type_name(type_name) in messages.CAMERA_TYPES


def _survey_bag(bag: Bag, survey: Survey, progress: bool) -> Report:
    watched = {name: survey.watch(name, topic) for name, topic in bag.topics.items()}
    total = sum(topic.messages for topic in bag.topics.values())
    ticks = track(range(total), "inspect") if progress and total >= LONG_READ else iter(())
    next(ticks, None)
    for name, time, raw in bag.messages(watched):
        watched[name].add(time, raw)
        next(ticks, None)
    return survey.report(str(bag.path), bag.start, bag.end, bag.warnings)


def _why_silent(topic: Topic) -> str:
    if any(qos["reliability"] == "best_effort" for qos in topic.qos):
        return "no message from a best-effort publisher; large ones get lost, so make it reliable"
    return "no message, although it has a publisher" if topic.qos else "no message"


def _sum_episodes(reports: Collection[Report]) -> dict[str, int]:
    counts = [report["episodes"] for report in reports if "episodes" in report]
    return {kind: sum(count[kind] for count in counts) for kind in KINDS}


def _sum_topics(reports: Sequence[Report]) -> dict[str, Report]:
    """Counts are summed, and a camera is described by its first bag. Timing stays with each bag."""
    described = "type width height first_frame_mean_rgb first_frame_error encodings joint_names"
    topics: dict[str, Report] = {}
    for report in reports:
        for name, facts in report["topics"].items():
            first = {key: facts[key] for key in described.split() if key in facts}
            total = topics.setdefault(name, first | {"messages": 0, "bags": 0})
            total["messages"] += facts["messages"]
            total["bags"] += 1
    return dict(sorted(topics.items()))


def _folder_warnings(reports: Sequence[Report], topics: Mapping[str, Report]) -> Iterator[str]:
    for name, facts in topics.items():
        sensor = messages.full_type_name(facts["type"]) in messages.SENSOR_TYPES
        if sensor and facts["bags"] < len(reports):
            yield f"{name}: in only {facts['bags']} of the {len(reports)} bags."
    for report in reports:
        for warning in report["warnings"]:
            yield warning if report["source"] in warning else f"{report['source']}: {warning}"
