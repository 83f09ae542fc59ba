"""`atpil tabular`: the grid-world experiments and the theorems."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from atpil_ros.cli.options import Commands, add_command
from atpil_ros.tabular.options import Options, Targets, Ties


def register(commands: Commands) -> None:
    summary = "Run the paper's grid-world experiments and check its theorems."
    experiments = commands.add_parser(
        "tabular",
        help=summary,
        description=summary,
        epilog="example:\n  atpil tabular selection --worlds 20",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    ).add_subparsers(title="experiments", required=True, metavar="EXPERIMENT")

    selection = add_command(
        experiments,
        "selection",
        "Compare the strategies for choosing a perspective (Figure 3).",
        "atpil tabular selection --worlds 20 --shuffle --out shuffled.png",
    )
    _add_options(selection, Options.demos, figure="runs/tabular_selection.png")
    selection.add_argument(
        "--shuffle", action="store_true", help="list the perspectives in a random order"
    )
    selection.set_defaults(run=_selection)

    perspectives = add_command(
        experiments,
        "perspectives",
        "Learn through one to four perspectives (Figure 13).",
        "atpil tabular perspectives --worlds 10 --demos 256",
    )
    _add_options(perspectives, 2048, figure="runs/tabular_perspectives.png")
    perspectives.set_defaults(run=_perspectives)

    theory = add_command(
        experiments,
        "theory",
        "Check Theorems 1 and 2, Observation 1 and the confidence ellipsoid.",
        "atpil tabular theory --worlds 10 --json",
    )
    _add_options(theory, 256)
    theory.set_defaults(run=_theory)


def _add_options(parser: argparse.ArgumentParser, demos: int, figure: str | None = None) -> None:
    def add(name: str, default: object, text: str, **rest: Any) -> None:
        parser.add_argument(name, default=default, help=f"{text} (default: {default})", **rest)

    add("--worlds", Options.worlds, "how many random grid worlds", type=int, metavar="N")
    add("--demos", demos, "how many demonstrations in each", type=int, metavar="N")
    add("--seed", Options.seed, "decides everything that is random", type=int, metavar="N")
    add(
        "--ties",
        Options.ties,
        "among equally good matches take an arbitrary one, or one that seeks or avoids objects",
        choices=get_args(Ties),
    )
    add(
        "--targets",
        Options.targets,
        "match each perspective's own mean, or the ridge estimate that pools them",
        choices=get_args(Targets),
    )
    if figure:
        add("--out", figure, "where to draw the figure", type=Path, metavar="PNG")


def _options(args: argparse.Namespace) -> Options:
    return Options(**{f.name: getattr(args, f.name) for f in fields(Options) if f.name in args})


def _selection(args: argparse.Namespace) -> None:
    from atpil_ros.tabular import curves, figures, tables

    options, author = _options(args), "atpil tabular selection"
    figures.reserve(args.out, author)
    result = curves.selection_curves(options)
    figures.draw(result, args.out, author, legend="strategy")
    leads = [tables.lead_table(result, baseline) for baseline in ("uniform", "active_var")]
    _show(args, result.means(), [tables.reward_table(result, "strategy"), *leads])


def _perspectives(args: argparse.Namespace) -> None:
    from atpil_ros.tabular import curves, figures, tables

    options, author = _options(args), "atpil tabular perspectives"
    figures.reserve(args.out, author)
    result = curves.perspective_curves(options)
    figures.draw(result, args.out, author, legend="perspectives", log_demos=True)
    _show(
        args,
        {"demos": result.demos, **result.means()},
        [tables.reward_table(result, "n")],
    )


def _theory(args: argparse.Namespace) -> None:
    from atpil_ros.tabular import tables, theory

    options = _options(args)
    results = {
        "theorem_1": theory.theorem_1(options),
        "ellipsoid": theory.ellipsoid(options),
        "theorem_2": theory.theorem_2(),
        "observation_1": theory.observation_1(),
    }
    _show(args, results, tables.theory_tables(results))


def _show(args: argparse.Namespace, results: object, tables: Sequence[object]) -> None:
    import rich

    if args.json:
        print(json.dumps(results))
    else:
        rich.print(*tables)
    if "out" in args:
        print(f"figure: {args.out}", file=sys.stderr)
