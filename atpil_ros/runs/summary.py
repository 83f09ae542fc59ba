"""A run's results in words."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from atpil_ros.learning.grounded.view_model import REVEALED


def describe_score(result: Mapping[str, Any]) -> str:
    return (
        f"score {result['score']:.3f}  (return {result['return']:.2f}; "
        f"the expert gets {result['expert_return']:.2f}, "
        f"standing still {result['still_return']:.2f})"
    )


def describe_run(summary: Mapping[str, Any], path: Path) -> str:
    width = max(map(len, ["camera", *summary["demos_by_view"]]))
    played = summary["play_episodes"]
    lines = [f"{'camera':<{width}}  demos" + "  reveals (R² on held-out play)" * bool(played)]
    for view, demos in summary["demos_by_view"].items():
        explained = summary["revealed"][view]
        shown = [f"{name} {share:.2f}" for name, share in explained.items() if share >= REVEALED]
        reveals = f"  {', '.join(shown) or 'nothing'}" if played else ""
        lines.append(f"{view:<{width}}  {demos:>5}{reveals}")
    effort = (
        f"{summary['demos']} demonstrations, {summary['play_episodes']} play episodes, "
        f"{summary['seconds']:.0f} s"
    )
    return "\n".join([*lines, "", describe_score(summary), effort, f"saved in {path}"])
