"""`atpil export`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command, add_trust


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "export",
        "Write a run's policy as RUN/policy.onnx, checked against PyTorch with ONNX Runtime.",
        "atpil export runs/first",
    )
    parser.add_argument("folder", metavar="RUN", type=Path, help="a finished run")
    add_trust(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.runs.export import export
    from atpil_ros.runs.folder import RunFolder

    difference, path = export(RunFolder(args.folder), args.trust), args.folder / RunFolder.ONNX
    if args.json:
        print(json.dumps({"model": str(path), "largest_difference": difference}))
    else:
        print(f"saved {path}, whose actions are within {difference:.1e} of PyTorch's")
