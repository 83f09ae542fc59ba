"""`atpil train`."""

import argparse
import gc
import json
from pathlib import Path
from typing import TYPE_CHECKING

from atpil_ros.cli.options import Commands, add_command, add_config, add_trust, settings_from
from atpil_ros.errors import AtpilError

if TYPE_CHECKING:
    from atpil_ros.runs.folder import RunFolder
    from atpil_ros.settings import Settings


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "train",
        "Learn a task by watching its expert through chosen cameras.",
        "atpil train reacher_active --set scenario=adversarial --seed 1 --out runs/first",
    )
    add_config(parser, optional=True)
    parser.add_argument("--out", metavar="RUN", help="a new folder (default: one under runs/)")
    parser.add_argument("--direct", action="store_true", help="run the same loop with no ROS")
    parser.add_argument("--demos", metavar="BAGS", help="take the demonstrations from rosbags")
    parser.add_argument("--play", metavar="BAGS", help="take the robot's play from rosbags")
    parser.add_argument("--resume", metavar="RUN", help="go on with a run, in place of CONFIG")
    add_trust(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.runs.folder import RunFolder, new_run_path
    from atpil_ros.runs.summary import describe_run

    if resume := args.resume is not None:
        if args.config or args.set or args.out or args.demos or args.play or args.seed is not None:
            raise AtpilError("--resume takes its settings from the run's config.yaml alone.")
        folder = RunFolder(Path(args.resume).expanduser().absolute())
        settings = folder.settings_to_resume(args.trust)
    elif args.config:
        settings = settings_from(args, demos=args.demos, play=args.play)
        folder = RunFolder(new_run_path(settings, args.out))
    else:
        raise AtpilError("give a CONFIG, such as reacher_active, or --resume RUN.")

    try:
        if not folder.finished:
            _train(settings, folder, resume, args.direct or (resume and folder.was_direct()))
    except KeyboardInterrupt:
        raise KeyboardInterrupt(folder.how_to_resume()) from None
    summary = folder.summary()
    if args.json:
        print(json.dumps(summary | {"run": str(folder.path)}))
    else:
        print(describe_run(summary, folder.path))


def _train(settings: "Settings", folder: "RunFolder", resume: bool, direct: bool) -> None:
    # PyTorch makes many objects that stay for good, so searching them for cycles is futile.
    gc.disable()
    from atpil_ros.runs.training import train_direct

    gc.freeze()
    gc.enable()
    if direct:
        train_direct(settings, folder, resume)
    else:
        from atpil_ros.nodes.hosting import host_graph

        host_graph(settings, folder.path, resume)
