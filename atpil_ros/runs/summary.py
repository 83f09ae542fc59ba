"""A run's results in words."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from atpil_ros.learning.grounded.view_model import REVEALED

POOR_MODEL = 0.1
"""A replay error that is a greater share of a joint's motion calls for a better model."""


def describe_score(result: Mapping[str, Any]) -> str:
    if result["return"] is None:
        return "no score, since the task has no reward"
    real = result.get("measured_on") == "robot"
    others = f"standing still {result['still_return']:.2f}"
    if result["expert_return"] is not None:
        others = f"the expert gets {result['expert_return']:.2f}, {others}"
    returns = f"return {result['return']:.2f}; {'in simulation ' * real}{others}"
    if result.get("stopped"):
        returns += f"; {result['stopped']} episodes were stopped, and count as standing still"
    if result["expert_return"] is None:
        score = "no score without a simulated expert,"
    elif result["score"] is None:
        score = "no score, since the expert does no better than standing still,"
    else:
        score = f"score {result['score']:.3f}"
    where = f"on the robot, over {result['episodes']} episodes" if real else "in simulation"
    return f"{score} {where}  ({returns})"


def describe_blind_spots(findings: Mapping[str, Any]) -> list[str]:
    lines = []
    if findings.get("blind"):
        lines.append(
            f"No camera reveals {'; '.join(map(_direction, findings['blind']))}. "
            "What the expert does there cannot be learnt."
        )
    partners = defaultdict(list)
    for one, other in findings.get("never_together", []):
        partners[other].append(one)
    if pairs := [f"{name} with {' or '.join(others)}" for name, others in partners.items()]:
        lines.append(
            f"No one camera shows {'; '.join(pairs)}. How those go together cannot be learnt."
        )
    return lines or ["The cameras reveal every landmark, and every pair of them together."]


def describe_model(findings: Mapping[str, Any]) -> list[str]:
    if not (errors := findings["model_errors"]):
        return ["Play has no recorded commands, so the model is not checked against the robot."]
    shares = {joint: own["error"] / (own["motion"] + 1e-12) for joint, own in errors.items()}
    if max(shares.values()) < 1e-6:
        return ["The model replays the commands of play exactly."]
    each = (f"{joint} {errors[joint]['error']:.2g} ({shares[joint]:.0%})" for joint in errors)
    lines = [f"The model misses play by, in rad or m and of the motion: {', '.join(each)}."]
    if fit := findings["model_fit"]:
        lines.append(
            "It fits better, and PPO practises, with {mass:g} times the mass, {damping:g} times "
            "the damping and a delay of {delay} steps.".format(**fit)
        )
    elif max(shares.values()) > POOR_MODEL:
        lines.append("Mend the model, or have PPO practise on many with 'randomise'.")
    return lines


def describe_run(summary: Mapping[str, Any], path: Path) -> str:
    width = max(map(len, ["camera", *summary["demos_by_view"]]))
    played, match = summary["play_episodes"], summary.get("match", {})
    heading = f"{'camera':<{width}}  demos" + "  match" * bool(match)
    lines = [heading + "  reveals (R² on held-out play)" * bool(played)]
    for view, demos in summary["demos_by_view"].items():
        explained = summary["revealed"][view]
        shown = [f"{name} {share:.2f}" for name, share in explained.items() if share >= REVEALED]
        nothing = "screened out" if view in summary.get("screened_out", []) else "nothing"
        reveals = f"  {', '.join(shown) or nothing}" if played else ""
        alike = f"  {match[view]:5.2f}" if view in match else " " * 7 * bool(match)
        lines.append(f"{view:<{width}}  {demos:>5}{alike}{reveals}")
    if summary.get("blind") or summary.get("never_together"):
        lines += ["", *describe_blind_spots(summary)]
    effort = (
        f"{summary['demos']} demonstrations, {summary['play_episodes']} play episodes, "
        f"{summary['seconds']:.0f} s"
    )
    return "\n".join([*lines, "", describe_score(summary), effort, f"saved in {path}"])


def _direction(weights: Mapping[str, float]) -> str:
    if len(weights) == 1:
        return next(iter(weights))
    terms = (
        f"{'−' if weight < 0 else '+'} {abs(weight):g} {name}" for name, weight in weights.items()
    )
    return " ".join(terms).removeprefix("+ ")
