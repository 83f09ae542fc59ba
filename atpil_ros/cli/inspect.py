"""`atpil inspect`."""

import argparse
import json
import math
from pathlib import Path

from atpil_ros.cli.options import Commands, add_command
from atpil_ros.errors import AtpilError

LIVE_SECONDS = 5.0


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def override(text: str) -> tuple[str, str]:
    topic, _, encoding = text.partition("=")
    if not topic or not encoding:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form /cam/image_raw=yuyv")
    return topic, encoding


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "inspect",
        "Say what a bag or the live graph holds, and what is wrong with it.",
        "atpil inspect demos/ --sheet frames.png --encoding /cam/image_raw=yuyv",
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "bag", metavar="BAG", type=Path, nargs="?", help="a bag, or a folder of bags"
    )
    source.add_argument("--live", action="store_true", help="listen to the running ROS graph")
    parser.add_argument(
        "--seconds",
        type=positive,
        metavar="S",
        help=f"how long --live listens (default: {LIVE_SECONDS:g})",
    )
    parser.add_argument(
        "--sheet", type=Path, metavar="PNG", help="write a contact sheet of decoded frames"
    )
    parser.add_argument(
        "--encoding",
        type=override,
        action="append",
        default=[],
        metavar="TOPIC=NAME",
        help="decode a camera as NAME, whatever its messages say; may be repeated",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from atpil_ros.bags.contact_sheet import ContactSheet
    from atpil_ros.bags.reading import find_bags
    from atpil_ros.bags.survey import is_camera, survey_bags
    from atpil_ros.bags.survey_text import describe_survey

    if args.seconds and not args.live:
        raise AtpilError("--seconds goes with --live. A bag is always read whole.")
    bags = [] if args.live else find_bags(args.bag)
    sheet = ContactSheet(args.sheet, bags) if args.sheet else None
    if args.live:
        from atpil_ros.nodes.hosting import ros

        with ros():
            from atpil_ros.nodes.inspector import survey_graph

            report = survey_graph(args.seconds or LIVE_SECONDS, dict(args.encoding), sheet)
    else:
        report = survey_bags(args.bag, bags, dict(args.encoding), sheet)
    report["sheet"] = str(sheet.path) if sheet and sheet.save() else None
    if sheet and not report["sheet"]:
        report["warnings"].append(f"No frame could be decoded, so {sheet.path} is not written.")

    if args.json:
        print(json.dumps(report))
        return
    print(describe_survey(report))
    if report["sheet"]:
        print(f"\nContact sheet: {report['sheet']}")
    elif not sheet and any(is_camera(topic["type"]) for topic in report["topics"].values()):
        print("\nTo see the decoded frames, add --sheet frames.png")
