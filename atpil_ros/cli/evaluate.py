"""`atpil eval`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "eval",
        "Score a run's policy in simulation: 0 is standing still, and 1 is the expert.",
        "atpil eval runs/first --episodes 2000 --seed 7",
    )
    parser.add_argument("folder", metavar="RUN", type=Path, help="a finished run")
    parser.add_argument("--episodes", type=int, metavar="N", help="default: the run's own number")
    parser.add_argument("--seed", type=int, metavar="N", help="default: the run's own seed")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.config import with_changes
    from atpil_ros.runs.evaluation import Evaluator
    from atpil_ros.runs.folder import RunFolder
    from atpil_ros.runs.summary import describe_score
    from atpil_ros.tasks import task_of

    folder = RunFolder(args.folder)
    given = {"eval_episodes": args.episodes, "seed": args.seed}
    changes = {key: value for key, value in given.items() if value is not None}
    settings = with_changes(folder.settings(), **changes)
    evaluator = Evaluator(task_of(settings), settings.eval_episodes, settings.seed)
    result = evaluator.evaluate(folder.policy())
    print(json.dumps(result) if args.json else describe_score(result))
