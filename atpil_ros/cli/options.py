"""What every command's parser has in common."""

import argparse
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from atpil_ros.settings import Settings

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, summary: str, example: str
) -> argparse.ArgumentParser:
    """Add a command that has an example in its help and takes `--json`."""
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=f"example:\n  {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--json", action="store_true", help="print only JSON on stdout")
    return parser


def add_config(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument(
        "config",
        metavar="CONFIG",
        nargs="?" if optional else None,
        help="reacher_active, point_active, reacher_paper, point_paper or a path",
    )
    add_set(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="the same as --set seed=N")


def add_set(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting, such as strategy=uniform or ppo.epochs=8; may be repeated",
    )


def add_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trust",
        action="append",
        default=[],
        metavar="MODULE:NAME",
        help="let a stranger's run execute this code that its config names; may be repeated",
    )


def settings_from(args: argparse.Namespace, **flags: str | None) -> "Settings":
    """Load what `add_config` parsed. A flag that was given overrides the setting of its name."""
    from atpil_ros.config import load_settings, parse_overrides

    given = {key: value for key, value in {"seed": args.seed, **flags}.items() if value is not None}
    return load_settings(args.config, parse_overrides(args.set) | given)
