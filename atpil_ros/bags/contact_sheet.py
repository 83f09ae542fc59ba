"""A picture of what each camera sent: a row of decoded frames, spread over the whole time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from atpil_ros.errors import AtpilError

COLUMNS = 5
WIDTH, HEIGHT = 320, 240
CAPTION, MARGIN, BACKGROUND = 28, 4, 40


@dataclass
class _Row:
    tiles: list[np.ndarray] = field(default_factory=list)
    seen: int = 0
    stride: int = 1


class ContactSheet:
    def __init__(self, path: Path, bags: Iterable[Path] = ()):
        """Check the destination now, before the long read."""
        if path.suffix.lower() != ".png":
            raise AtpilError(f"{path}: the contact sheet is a PNG. Give a name that ends in .png.")
        if not path.parent.is_dir():
            raise AtpilError(f"{path}: the folder {path.parent} does not exist.")
        for bag in bags:
            if path.resolve().is_relative_to(bag.resolve()):
                raise AtpilError(f"{path} is inside the bag, which is never changed. Go elsewhere.")
        self.path = path
        self._rows: dict[str, _Row] = {}

    def add(self, topic: str, frame: np.ndarray) -> None:
        row = self._rows.setdefault(topic, _Row())
        if row.seen % row.stride == 0:
            row.tiles.append(_tile(frame))
            # Halving keeps the tiles evenly spread without knowing how many frames will come.
            if len(row.tiles) == 4 * COLUMNS:
                row.tiles, row.stride = row.tiles[::2], 2 * row.stride
        row.seen += 1

    def save(self) -> bool:
        """Write the sheet, unless there is no frame to show."""
        if not self._rows:
            return False
        pitch = CAPTION + HEIGHT
        sheet = np.full((len(self._rows) * pitch, COLUMNS * (WIDTH + MARGIN), 3), BACKGROUND, "u1")
        for number, (topic, row) in enumerate(sorted(self._rows.items())):
            top = number * pitch + CAPTION
            font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
            cv2.putText(sheet, topic, (MARGIN, top - 8), font, 0.6, white, 1, cv2.LINE_AA)
            picks = np.unique(np.linspace(0, len(row.tiles) - 1, COLUMNS).round().astype(int))
            for column, pick in enumerate(picks):
                tile, left = row.tiles[pick], column * (WIDTH + MARGIN)
                sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
        try:
            self.path.write_bytes(cv2.imencode(".png", sheet[..., ::-1])[1].tobytes())
        except OSError as error:
            raise AtpilError(f"cannot write {self.path}: {error.strerror}.") from None
        return True


def _tile(frame: np.ndarray) -> np.ndarray:
    height, width, _ = frame.shape
    scale = min(WIDTH / width, HEIGHT / height)
    size = max(1, round(scale * width)), max(1, round(scale * height))
    return cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_NEAREST)
