"""The shortcut for repeated layouts, against rosbags' own parser."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atpil_ros.bags import messages, repeats
from atpil_ros.bags.storage import BagError

STAMPS = st.integers(0, 2**31 * 10**9 - 1)
NUMBERS = st.lists(st.floats(allow_nan=False), min_size=1, max_size=2)
JOINT_STATES = st.builds(
    messages.joint_state, st.sampled_from(["ab", "ba", "a"]), NUMBERS, NUMBERS | st.just([]), STAMPS
)
IMAGES = st.builds(
    lambda data, height, *rest: messages.image(np.uint8(list(data)).reshape(height, -1, 3), *rest),
    st.binary(min_size=6, max_size=6),
    st.sampled_from([1, 2]),
    STAMPS,
    st.sampled_from(["left", "rear"]),
)


def outcome(read, raw):
    try:
        return read(memoryview(raw))
    except BagError:
        return None


def assert_same(found, expected):
    np.testing.assert_equal(found and vars(found), expected and vars(expected))


@pytest.mark.parametrize("kind", [JOINT_STATES, IMAGES])
@given(data=st.data())
def test_any_stream_reads_as_it_does_in_rosbags_even_with_flipped_bytes(kind, data):
    stream = data.draw(st.lists(kind, min_size=1, max_size=4))
    name, raws = stream[0][0], [raw for _, raw in stream] * 2
    for raw in raws[:]:
        flipped = bytearray(raw)
        flipped[data.draw(st.integers(0, len(raw) - 1))] ^= 1
        raws += [raw, bytes(flipped)]
    read = repeats.Deserializer(name)
    for found, raw in [(outcome(read, raw), raw) for raw in raws]:
        assert_same(found, outcome(lambda raw: messages.deserialize(name, raw), raw))


@pytest.mark.parametrize(("little_endian", "parses"), [(True, 1), (False, 3)])
def test_a_layout_is_parsed_once_unless_its_bytes_must_be_swapped(
    monkeypatch, little_endian, parses
):
    parsed = []
    monkeypatch.setattr(
        repeats, "deserialize", lambda *given: parsed.append(1) or messages.deserialize(*given)
    )
    read = repeats.Deserializer(messages.JOINT_STATE)
    for time in range(3):
        sent = messages.deserialize(*messages.joint_state("ab", [time, 2], [], time))
        raw = messages.typestore().serialize_cdr(
            sent, messages.JOINT_STATE, little_endian=little_endian
        )
        assert_same(read(raw), sent)
    assert len(parsed) == parses
