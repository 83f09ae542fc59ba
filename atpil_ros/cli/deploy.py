"""`atpil deploy`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command, add_set, add_trust


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "deploy",
        "Have a run's policy command a robot over ROS topics: by default, the simulated one.",
        "atpil deploy runs/first --set robot.look=true",
    )
    parser.add_argument("folder", metavar="RUN", type=Path, help="a finished run")
    parser.add_argument("--config", default="", help="a file with a real robot's topics and limits")
    add_set(parser)
    add_trust(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.config import parse_overrides
    from atpil_ros.nodes.hosting import host_deployment
    from atpil_ros.runs.deployment import deployment_settings
    from atpil_ros.runs.folder import RunFolder
    from atpil_ros.runs.summary import describe_score

    folder = RunFolder(args.folder.absolute())
    settings = deployment_settings(folder, args.config, parse_overrides(args.set), args.trust)
    result = host_deployment(settings, folder.path)
    print(json.dumps(result) if args.json else describe_score(result))
