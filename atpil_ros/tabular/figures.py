"""Draws learning curves, and never over a file that it did not draw."""

import tempfile
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.curves import Curves
from atpil_ros.tabular.intervals import mean_and_margin

# Okabe and Ito's colours. The last line is dashed, as `information` can lie on `active_var`.
STYLES = (("#000000", "-"), ("#D55E00", "-"), ("#009E73", "-"), ("#CC79A7", "-"), ("#0072B2", "--"))


def reserve(path: Path, author: str) -> None:
    """Make sure that `draw` can write there, and would replace only this author's figure."""
    if path.suffix.lower() != ".png":
        raise AtpilError(f"figure {path}: the name must end in .png")
    try:
        if path.exists():
            if _author(path) != author:
                raise AtpilError(
                    f"figure {path}: exists, and `{author}` did not draw it; "
                    "remove it or choose another name"
                )
            path.open("ab").close()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error) from error


def draw(curves: Curves, path: Path, author: str, legend: str, log_demos: bool = False) -> None:
    """Save one panel per setting, with the mean over worlds and its 95% interval."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(curves.rewards), sharey=True, squeeze=False)[0]
    for panel, (setting, named) in zip(panels, curves.rewards.items(), strict=True):
        for (name, rewards), (colour, line) in zip(named.items(), STYLES, strict=False):
            mean, margin = mean_and_margin(rewards)
            panel.plot(curves.demos, mean, line, color=colour, label=name, linewidth=1.4)
            panel.fill_between(
                curves.demos, mean - margin, mean + margin, color=colour, alpha=0.12, linewidth=0
            )
        panel.set(title=setting, xlabel="demonstrations", ylim=(0, 1.02), xmargin=0)
        panel.set_xscale("log" if log_demos else "linear")
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.2)
    panels[0].set_ylabel("normalised reward")
    figure.legend(handles=panels[0].lines, title=legend, loc="outside right center", frameon=False)
    try:
        figure.savefig(path, dpi=100, metadata={"Author": author})
    except OSError as error:
        raise _unwritable(path, error) from error


def _author(path: Path) -> str | None:
    try:
        with Image.open(path) as image:
            return image.info.get("Author")
    except OSError:
        return None


def _unwritable(path: Path, error: OSError) -> AtpilError:
    return AtpilError(f"figure {path}: cannot be written ({error.strerror}); choose another place")
