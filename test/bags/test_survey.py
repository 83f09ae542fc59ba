import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from atpil_ros.bags import messages
from atpil_ros.bags.writing import BagWriter
from atpil_ros.cli.main import main

SAMPLES = Path(__file__).parents[3] / "shared" / "bags"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text()) if SAMPLES.is_dir() else {}
MS = 10**6
WALL = 1_700_000_000_000 * MS
TIMES = WALL + 40 * MS * np.arange(100)


def frame(number=0, colour=(200, 0, 0)):
    pixels = np.full((6, 8, 3), colour, np.uint8)
    pixels[0, 0, 1] = 48 * (number % 5)
    return pixels


def camera(received=TIMES, stamps=None, topic="/cam"):
    stamps = received - 30 * MS if stamps is None else stamps
    pairs = enumerate(zip(received, stamps, strict=True))
    return [(topic, time, messages.image(frame(number), stamp)) for number, (time, stamp) in pairs]


def changed(times, where, values):
    times = times.copy()
    times[where] = values
    return times


def record(path, rows):
    with BagWriter(path) as writer:
        for row in rows:
            writer.write(*row)
    return path


@pytest.fixture
def inspect(capsys, tmp_path):
    def run(source, *options):
        path = source if isinstance(source, Path) else record(tmp_path / "bag", source)
        assert main(["inspect", str(path), "--json", *map(str, options)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("name", EXPECTED)
def test_other_peoples_bags_give_their_known_figures(inspect, capsys, name):
    before = {file: file.stat().st_mtime_ns for file in (SAMPLES / name).iterdir()}
    topics = inspect(SAMPLES / name)["topics"]
    assert topics.keys() == EXPECTED[name].keys()
    for topic, expected in EXPECTED[name].items():
        found = topics[topic]
        for key in expected.keys() & {"type", "messages", "width", "height"}:
            assert found[key] == expected[key]
        assert sorted(found.get("joint_names", [])) == sorted(expected.get("joint_names", []))
        if "mean_rgb" in expected:
            assert found["first_frame_mean_rgb"] == pytest.approx(expected["mean_rgb"], abs=0.002)
            assert bool(found["first_frame_error"]) == (expected["mean_rgb"] is None)
    assert main(["inspect", str(SAMPLES / name)]) == 0
    text = capsys.readouterr().out
    assert all(topic in text for topic in topics)
    assert {file: file.stat().st_mtime_ns for file in (SAMPLES / name).iterdir()} == before


def test_a_healthy_camera_is_measured_and_draws_no_warning(inspect):
    report = inspect(camera())
    facts = report["topics"]["/cam"]
    assert report["warnings"] == []
    assert (facts["messages"], facts["rate_hz"], facts["gaps"]) == (100, 25, 0)
    assert (facts["width"], facts["height"], facts["encodings"]) == (8, 6, ["rgb8"])
    assert facts["first_frame_mean_rgb"] == [200, 0, 0]
    assert (facts["stamps"]["clock"], facts["stamps"]["offset_seconds"]) == ("wall", 0.03)


@pytest.mark.parametrize(
    ("received", "stamps", "warning"),
    [
        (np.delete(TIMES, [10, 50, 51, 52]), None, "gaps: 2, the longest 0.16 s"),
        (TIMES, 0 * TIMES, "every stamp is zero"),
        (TIMES, changed(TIMES, [5, 9], 0), "stamps that are zero: 2"),
        (TIMES, changed(TIMES, [5, 6], TIMES[[6, 5]]), "stamps that step back a little: 1"),
        (TIMES, np.full(100, TIMES[50]), "stamps that repeat the one before: 99"),
        (TIMES, TIMES - 400 * MS, "stamps are 0.400 s behind"),
        (TIMES, TIMES + 700 * MS, "stamps are 0.700 s ahead of"),
        (TIMES, TIMES - WALL, "stamped in simulated time but received in wall time"),
        (TIMES - WALL, np.tile(TIMES[25:75] - WALL, 2), "jumps back in time, as from a looped"),
    ],
)
def test_each_fault_of_timing_gets_its_own_warning_and_no_other(inspect, received, stamps, warning):
    (found,) = inspect(camera(received, stamps))["warnings"]
    assert found.startswith(f"/cam: {warning}")


def test_a_camera_may_rest_between_episodes_but_not_in_one(inspect):
    marks = {0: "start", 19: "end", 40: "start", 59: "end", 80: "start", 99: "end"}
    rows = [("/episodes", TIMES[i], messages.header(TIMES[i], f"play/{marks[i]}")) for i in marks]
    rows += camera(np.delete(TIMES, [*range(20, 40), *range(57, 80)]))
    (found,) = inspect(sorted(rows, key=lambda row: row[1]))["warnings"]
    assert found == "/cam: gaps: 1, the longest 0.12 s."


def test_a_late_frame_is_not_taken_for_a_dropped_one(inspect):
    assert inspect(camera(changed(TIMES, 5, TIMES[5] + 39 * MS), TIMES))["warnings"] == []


def test_topics_on_different_clocks_and_a_camera_that_dies_are_named(inspect):
    rows = camera() + camera(TIMES[:40], TIMES[:40] - WALL, "/sim")
    warnings = " ".join(inspect(rows)["warnings"])
    assert "/cam in wall time; /sim in simulated time" in warnings
    assert "/sim: fell silent 2.4 s before the end" in warnings


def test_bad_frames_are_counted_with_their_cause(inspect):
    jpeg = cv2.imencode(".jpg", frame())[1].tobytes()
    sent = [messages.compressed_image(data, WALL) for data in (jpeg[:-9], jpeg, jpeg)]
    sent.append((sent[0][0], b"\0\1\0\0junk"))
    report = inspect([("/cam", WALL, message) for message in sent])
    facts, warnings = report["topics"]["/cam"], " ".join(report["warnings"])
    assert (facts["messages"], facts["bad_frames"], facts["first_frame_mean_rgb"]) == (4, 1, None)
    assert "cut short" in facts["first_frame_error"]
    assert "1 of 3 frames are bad: the JPEG is cut short" in warnings
    assert "not a valid sensor_msgs/msg/CompressedImage: 1" in warnings
    assert "blank or frozen" in warnings


def test_joints_are_judged_by_name(inspect):
    states = [("ab", [1, 2], [0, np.nan]), ("ba", [2, np.inf], []), ("c", [], [])]
    sent = zip(TIMES, states, strict=False)
    report = inspect([("/js", time, messages.joint_state(*state, time)) for time, state in sent])
    facts = report["topics"]["/js"]
    assert facts["joint_names"] == ["a", "b", "c"]
    assert facts["not_finite"] == {"position": ["a"], "velocity": ["b"]}
    assert facts["without_positions"] == 1
    assert "several nodes publish" in report["warnings"][-1]


def markers(text):
    marks = enumerate(text.replace("d/", "demonstration/").replace("p/", "play/").split())
    return [("/rig/episodes", time, messages.header(time, mark)) for time, mark in marks]


def test_only_episodes_with_a_start_and_an_end_count(inspect):
    report = inspect(
        markers("d/end d/start d/end d/start d/discard p/start p/start p/end p/start p/end d/start")
    )
    assert report["episodes"] == {"demonstration": 1, "play": 2}
    assert report["warnings"] == [
        "/rig/episodes: episodes that start but never end: 2.",
        "/rig/episodes: markers that are unknown or have no start: 1.",
    ]


def test_a_folder_is_summed_and_one_unreadable_bag_does_not_stop_it(inspect, capsys, tmp_path):
    for name in ("a", "b"):
        record(tmp_path / name, markers("p/start p/end") + camera(TIMES[:3] - WALL + 40 * MS))
    (tmp_path / "c.mcap").write_text("junk")
    report = inspect(tmp_path)
    assert (report["topics"]["/cam"]["messages"], report["episodes"]["play"]) == (6, 2)
    assert [len(bag["topics"]) for bag in report["bags"]] == [2, 2, 0]
    assert main(["inspect", str(tmp_path)]) == 0
    text = capsys.readouterr().out
    assert "/cam: in only 2 of the 3 bags" in text
    assert "c.mcap does not begin as an MCAP file" in text


def test_the_sheet_previews_an_override_and_spans_the_recording(inspect, tmp_path):
    rows = [
        ("/cam", time, messages.image(frame(colour=(255, 0, 2 * number)), time))
        for number, time in enumerate(TIMES)
    ]
    report = inspect(rows, "--sheet", tmp_path / "a.png", "--encoding", "cam=bgr8")
    assert report["topics"]["/cam"]["first_frame_mean_rgb"] == [0, 0, 255]
    tiles = cv2.imread(report["sheet"])[150, 160::324, ::-1]
    assert (tiles[:, 2] == 255).all()
    assert tiles[:, 0] == pytest.approx([0, 50, 100, 150, 200], abs=10)


def test_nothing_is_written_unasked(inspect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert inspect(camera())["sheet"] is None
    assert {file.name for file in tmp_path.rglob("*")} == {"bag", "bag.mcap", "metadata.yaml"}


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--sheet=bag/a.png", "inside the bag"),
        ("--sheet=a.mcap", "ends in .png"),
        ("--encoding=/cma=bgr8", "Did you mean '/cam'"),
        ("--encoding=/cam=yuvy", "unknown encoding 'yuvy'"),
        ("--seconds=3", "goes with --live"),
    ],
)
def test_a_wrong_option_is_refused_with_the_way_out(capsys, tmp_path, monkeypatch, option, cause):
    monkeypatch.chdir(tmp_path)
    record(tmp_path / "bag", camera(TIMES[:2]))
    assert main(["inspect", "bag", option]) == 1
    assert cause in capsys.readouterr().err


def test_a_bag_is_inspected_without_ros_or_torch(spawn, tmp_path):
    code = (
        "import sys; sys.modules.update(rclpy=None, sensor_msgs=None, torch=None)\n"
        "from atpil_ros.cli.main import main; main(['inspect', 'bag'])"
    )
    record(tmp_path / "bag", camera())
    assert "8×6 rgb8, first frame mean RGB 200 0 0" in spawn("-c", code).communicate()[0]
