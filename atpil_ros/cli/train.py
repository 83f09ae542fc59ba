"""`atpil train`."""

import argparse
import json

from atpil_ros.cli.options import Commands, add_command, add_config, settings_from


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "train",
        "Learn a task by watching its expert through chosen cameras.",
        "atpil train reacher_active --set scenario=adversarial --seed 1 --out runs/first",
    )
    add_config(parser)
    parser.add_argument("--out", metavar="RUN", help="a new folder (default: one under runs/)")
    parser.add_argument("--direct", action="store_true", help="run the same loop with no ROS")
    parser.add_argument("--demos", metavar="BAGS", help="take the demonstrations from rosbags")
    parser.add_argument("--play", metavar="BAGS", help="take the robot's play from rosbags")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.runs.folder import RunFolder, new_run_path
    from atpil_ros.runs.summary import describe_run

    settings = settings_from(args, demos=args.demos, play=args.play)
    folder = RunFolder(new_run_path(settings, args.out))
    if args.direct:
        from atpil_ros.runs.training import train_direct

        train_direct(settings, folder)
    else:
        from atpil_ros.nodes.hosting import host_graph

        host_graph(settings, folder.path)
    summary = folder.summary()
    if args.json:
        print(json.dumps(summary | {"run": str(folder.path)}))
    else:
        print(describe_run(summary, folder.path))
