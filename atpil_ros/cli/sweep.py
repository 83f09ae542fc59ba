"""`atpil sweep`."""

import argparse
import json
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command
from atpil_ros.errors import AtpilError


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "sweep",
        "Train a grid of settings and seeds on Dask. A second call skips what is finished.",
        "atpil sweep paper_claims --out sweeps/claims",
    )
    parser.add_argument("file", metavar="FILE", help="a path, or the name of a built-in sweep")
    parser.add_argument("--out", type=Path, metavar="SWEEP", help="default: sweeps/ and its name")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="use a cluster that is running")
    where.add_argument("--workers", type=int, metavar="N", help="default: one for each core here")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.experiments.grid import read_sweep
    from atpil_ros.experiments.sweep import run_sweep
    from atpil_ros.experiments.sweep_folder import SweepFolder

    if args.workers is not None and args.workers < 1:
        raise AtpilError(f"--workers is {args.workers}, but should be at least 1.")
    jobs = read_sweep(args.file)
    folder = SweepFolder((args.out or Path("sweeps", Path(args.file).stem)).expanduser())
    run_sweep(jobs, folder, args.scheduler, args.workers)

    from atpil_ros.experiments.statistics import CellResults
    from atpil_ros.experiments.text import describe_sweep

    cells = [{"cell": cell.changes, **CellResults.of(cell).figures} for cell in folder.cells()]
    result = {"sweep": str(folder.path), "cells": cells}
    print(json.dumps(result) if args.json else f"{describe_sweep(cells)}\nsaved in {folder.path}")
    if failed := sum(len(cell["failed"]) for cell in cells):
        raise AtpilError(f"{failed} of {len(jobs)} runs failed: see {folder.path}/*.failed.txt")
