"""A survey's report as text for a terminal."""

from collections.abc import Iterator

from atpil_ros.bags.survey import Report


def describe_survey(report: Report) -> str:
    topics = report["topics"]
    bags = f"{len(report['bags'])} bags, " if "bags" in report else ""
    lines = [f"{report['source']}: {bags}{report['seconds']:.1f} s, {len(topics)} topics", ""]
    for name, facts in topics.items():
        lines.append(f"{name}  ({facts['type']})")
        lines += [f"    {line}" for line in _describe_topic(facts)]
    if any("episodes" in facts for facts in topics.values()) or any(report["episodes"].values()):
        counts = ", ".join(f"{count} {kind}" for kind, count in report["episodes"].items())
        lines += ["", f"Complete episodes: {counts}"]
    lines += ["", "Problems:" if report["warnings"] else "No problems found."]
    return "\n".join(lines + [f"  - {warning}" for warning in report["warnings"]])


def _describe_topic(facts: Report) -> Iterator[str]:
    count = facts["messages"]
    traffic = ["not listened to" if count is None else f"{count} messages"]
    if facts.get("rate_hz"):
        traffic.append(f"{facts['rate_hz']:.1f} Hz")
    stamps = facts.get("stamps", {})
    if stamps.get("clock"):
        traffic.append(f"stamped in {stamps['clock']} time")
    if stamps.get("offset_seconds") is not None:
        traffic.append(f"received {stamps['offset_seconds']:+.3f} s after the stamp")
    traffic += dict.fromkeys("/".join(qos.values()) for qos in facts.get("qos", ()))
    yield ", ".join(traffic)

    if facts.get("encodings"):
        size = f"{facts['width']}×{facts['height']} " if facts["width"] else ""
        override = f" read as {name}" if (name := facts.get("encoding_override")) else ""
        mean = facts["first_frame_mean_rgb"]
        first = "mean RGB {:.0f} {:.0f} {:.0f}".format(*mean) if mean else "cannot be decoded"
        yield f"{size}{' | '.join(facts['encodings'])}{override}, first frame {first}"
    if facts.get("joint_names"):
        yield f"joints: {', '.join(facts['joint_names'])}"
