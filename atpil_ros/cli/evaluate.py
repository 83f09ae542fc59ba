"""`atpil eval`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command, add_set, add_trust
from atpil_ros.errors import AtpilError


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "eval",
        "Score a run's policy, by default in simulation: 0 is standing still, and 1 is the expert.",
        "atpil eval runs/first --episodes 2000 --seed 7 --set mismatch.delay=1",
    )
    parser.add_argument("folder", metavar="RUN", type=Path, help="a finished run")
    parser.add_argument("--episodes", type=int, metavar="N", help="default: the run's own number")
    parser.add_argument("--seed", type=int, metavar="N", help="default: the run's own seed")
    parser.add_argument(
        "--graph", action="store_true", help="go over ROS topics, in real time, for 20 episodes"
    )
    parser.add_argument("--config", default="", help="for that, a real robot's topics and limits")
    add_set(parser)
    add_trust(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.config import anchored, flatten, make_settings, parse_overrides
    from atpil_ros.runs.evaluation import Evaluator
    from atpil_ros.runs.folder import RunFolder
    from atpil_ros.runs.summary import describe_score
    from atpil_ros.tasks import task_of

    folder = RunFolder(args.folder.absolute())
    given = {"eval_episodes": args.episodes, "seed": args.seed}
    changes = anchored(parse_overrides(args.set))
    changes |= {k: v for k, v in given.items() if v is not None}
    if args.graph:
        from atpil_ros.nodes.hosting import host_deployment
        from atpil_ros.runs.deployment import deployment_settings

        settings = deployment_settings(folder, args.config, changes, args.trust)
        result = host_deployment(settings, folder.path, scored=True)
    elif args.config:
        raise AtpilError("--config describes a robot on ROS topics, so it needs --graph.")
    else:
        settings = make_settings(
            flatten(folder.task_settings(args.trust, changes).model_dump()) | changes
        )
        result = Evaluator.of(task_of(settings), settings).evaluate(folder.policy())
    print(json.dumps(result) if args.json else describe_score(result))
