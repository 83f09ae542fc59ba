"""`atpil record`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command, add_config, settings_from
from atpil_ros.errors import AtpilError


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "record",
        "Write demonstrations or play as an MCAP bag: simulated, or live if simulate is false.",
        "atpil record reacher_active demos --episodes 60 --out bags/demos",
    )
    add_config(parser)
    parser.add_argument("what", choices=["demos", "play"], help="what to record")
    parser.add_argument("--episodes", type=int, metavar="N", help="default: all that training uses")
    parser.add_argument("--out", type=Path, required=True, metavar="BAG", help="a new folder")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.footage.take import Kind

    settings = settings_from(args, demos="", play="")
    kind: Kind = "play" if args.what == "play" else "demonstration"
    count = settings.grounded.play_episodes if kind == "play" else settings.max_demos
    count = count if args.episodes is None else args.episodes
    if count < 1:
        raise AtpilError(f"--episodes is {count}, but should be at least 1.")
    if settings.simulate:
        from atpil_ros.rigs.recording import record_simulated

        record_simulated(settings, kind, count, args.out)
    else:
        from atpil_ros.nodes.hosting import record_live

        record_live(settings, kind, count, args.out)
    result = {"bag": str(args.out), "episodes": count}
    print(json.dumps(result) if args.json else f"saved {count} episodes in {args.out}")
