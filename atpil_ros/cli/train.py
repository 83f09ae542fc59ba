"""`atpil train`."""

import argparse
import json

from atpil_ros.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "train",
        "Learn a task by watching its expert through chosen cameras.",
        "atpil train reacher_active --set scenario=adversarial --seed 1 --out runs/first",
    )
    parser.add_argument("config", metavar="CONFIG", help="reacher_active, point_active or a path")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting, such as strategy=uniform or ppo.epochs=8; may be repeated",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="the same as --set seed=N")
    parser.add_argument("--out", metavar="RUN", help="a new folder (default: one under runs/)")
    parser.add_argument("--direct", action="store_true", help="run the same loop with no ROS")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.config import load_settings, parse_overrides
    from atpil_ros.runs.folder import RunFolder, new_run_path
    from atpil_ros.runs.summary import describe_run

    seed = {} if args.seed is None else {"seed": args.seed}
    settings = load_settings(args.config, parse_overrides(args.set) | seed)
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
