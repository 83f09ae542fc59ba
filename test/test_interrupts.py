"""A signal may land on any line. Each case is a process of its own, as the handlers outlive it."""

import subprocess
import sys

import pytest

PROGRAM = """
import signal, time
from atpil_ros.interrupts import interruptible

class InConstructor:
    def __init__(self):
        signal.raise_signal(signal.SIGINT)
        self.handle = None

    def __del__(self):
        self.handle

class InFinalizer:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

class Faulty:
    def __del__(self):
        raise ValueError("a fault of its own")

try:
    with interruptible():
        {}
        print("carried on")
except KeyboardInterrupt:
    print("stopped")
"""


def run(line):
    command = [sys.executable, "-c", PROGRAM.format(line)]
    return subprocess.run(command, capture_output=True, text=True, check=True)


@pytest.mark.parametrize("line", ["InConstructor()", "InFinalizer(); time.sleep(20)"])
def test_a_signal_stops_the_program_quietly_wherever_it_lands(line):
    result = run(line)
    assert (result.stdout, result.stderr) == ("stopped\n", "")


def test_other_errors_in_finalizers_still_show():
    assert "a fault of its own" in run("Faulty()").stderr
