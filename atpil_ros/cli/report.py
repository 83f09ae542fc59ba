"""`atpil report`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "report",
        "Write one self-contained HTML page on a run or a sweep, and its figures as files.",
        "atpil report sweeps/paper_claims",
    )
    parser.add_argument("folder", metavar="RUN_OR_SWEEP", type=Path)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="default: report/ inside it")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.experiments.report import write_report

    page, *figures = map(str, write_report(args.folder, args.out or args.folder / "report"))
    print(json.dumps({"page": page, "figures": figures}) if args.json else f"saved {page}")
