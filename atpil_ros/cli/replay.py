"""`atpil replay`."""

import argparse
import json
import logging
from pathlib import Path

from atpil_ros.cli.inspect import positive
from atpil_ros.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "replay",
        "Publish a bag's cameras, joint states and episode markers in real time.",
        "atpil replay demos/ --rate 2 --loop",
    )
    parser.add_argument("bag", metavar="BAG", type=Path, help="one bag")
    parser.add_argument(
        "--rate", type=positive, default=1.0, metavar="R", help="times real time (default: 1)"
    )
    parser.add_argument("--loop", action="store_true", help="start over until interrupted")
    parser.add_argument(
        "--topics",
        nargs="+",
        default=[],
        metavar="TOPIC",
        help="publish exactly these, even if they are commands that move a robot",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.bags.reading import Bag
    from atpil_ros.nodes.hosting import ros

    with Bag(args.bag) as bag, ros():
        from atpil_ros.nodes.replay import replay

        for warning in bag.warnings:
            logging.getLogger("atpil").warning(warning)
        result = replay(bag, args.topics, args.rate, args.loop)
    lines = [f"{name}: {count} messages" for name, count in result["published"].items()]
    print(json.dumps(result) if args.json else "\n".join(lines))
