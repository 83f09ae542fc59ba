"""The `atpil` command."""

import argparse
import sys
from collections.abc import Sequence
from types import ModuleType

from atpil_ros.cli import (
    deploy,
    evaluate,
    export,
    inspect,
    place,
    record,
    replay,
    report,
    sweep,
    tabular,
    train,
)
from atpil_ros.errors import AtpilError
from atpil_ros.garbage import collect_seldom
from atpil_ros.interrupts import interruptible

COMMANDS: tuple[ModuleType, ...] = (
    train,
    evaluate,
    export,
    deploy,
    place,
    inspect,
    record,
    replay,
    sweep,
    report,
    tabular,
)
"""Each has `register(commands)`, which adds its parser and sets `run(args)` as a default."""


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="atpil", description="Active third-person imitation learning."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for command in COMMANDS:
        command.register(commands)
    args = parser.parse_args(argv)
    collect_seldom()
    try:
        with interruptible():
            args.run(args)
    except AtpilError as error:
        print(f"atpil: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"atpil: interrupted{interrupt}", file=sys.stderr)
        return 130
    return 0
