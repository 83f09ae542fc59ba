"""`atpil place`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command, add_config, settings_from
from atpil_ros.errors import AtpilError

MOST_CAMERAS = 16


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "place",
        "Find the camera poses that reveal most, and write a config with them.",
        "atpil place examples/arm3d/arm3d.yaml --cameras 2 --out placed.yaml",
    )
    add_config(parser)
    parser.add_argument("--cameras", type=int, required=True, metavar="K", help="how many")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("placed.yaml"),
        metavar="FILE",
        help="a new config (default: placed.yaml); a PNG of the views goes beside it",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    settings, config = settings_from(args), args.out.expanduser()
    if not 1 <= args.cameras <= MOST_CAMERAS:
        raise AtpilError(f"--cameras is {args.cameras}, but should be from 1 to {MOST_CAMERAS}.")
    config = config if config.suffix in (".yaml", ".yml") else config / "placed.yaml"
    picture = config.with_suffix(".png")
    for path in filter(Path.exists, (config, picture)):
        raise AtpilError(f"{path} exists, and is never overwritten. Give --out another name.")

    from atpil_ros.config import dump_settings
    from atpil_ros.experiments.placement import Placer, describe_pose
    from atpil_ros.runs.machine import tune_process
    from atpil_ros.tasks import task_of

    tune_process()
    placer = Placer(task_of(settings.model_copy(update={"expert": ""})), settings)
    cameras = placer.search(args.cameras)
    # Bags and topics belong to the cameras that these replace.
    changes = {"cameras": cameras, "demos": "", "play": "", "simulate": True}
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_bytes(dump_settings(settings.model_copy(update=changes), everything=False))
        picture.write_bytes(placer.picture(cameras))
    except OSError as error:
        raise AtpilError(f"cannot write {config}: {error}") from None
    if args.json:
        poses = {name: camera.model_dump(exclude_defaults=True) for name, camera in cameras.items()}
        print(json.dumps({"config": str(config), "picture": str(picture), "cameras": poses}))
    else:
        lines = (f"{name}: {describe_pose(camera)}" for name, camera in cameras.items())
        print(*lines, f"saved {config} and {picture}", sep="\n")
