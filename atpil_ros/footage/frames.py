"""Reads one camera's messages."""

import logging
from threading import Lock
from typing import Any

import numpy as np

from atpil_ros.cameras.decoding import FrameError, decode
from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing, load_shrinker
from atpil_ros.settings.rig import Camera


class FrameReader:
    """Decodes, crops and shrinks. A bad frame is dropped and counted."""

    def __init__(self, name: str, camera: Camera):
        self._name, self._camera = name, camera
        self._shape: tuple[int, ...] | None = None
        self.framing = Framing()
        self._counting = Lock()
        self.dropped = 0
        self.last_fault = ""
        # Left to the first large frame, this would hold up a live camera for a moment.
        load_shrinker()

    def read(self, message: Any) -> np.ndarray | None:
        try:
            frame = decode(message, self._camera.encoding)
            self._shape = self._shape or frame.shape
            if frame.shape != self._shape:
                raise FrameError(f"its shape changed from {self._shape} to {frame.shape}")
        except FrameError as error:
            with self._counting:
                self.dropped, self.last_fault = self.dropped + 1, str(error)
                if self.dropped.bit_count() == 1:
                    logging.getLogger("atpil").warning(
                        f"camera '{self._name}': dropped {self.dropped} bad "
                        f"frames so far. The last: {error}"
                    )
            return None
        return self.framing.apply(self._crop(frame))

    def _crop(self, frame: np.ndarray) -> np.ndarray:
        if not self._camera.crop:
            return frame
        left, top, width, height = self._camera.crop
        cropped = frame[top : top + height, left : left + width]
        if cropped.shape[:2] != (height, width):
            raise AtpilError(
                f"camera '{self._name}': the crop {self._camera.crop} (left, top, width, height) "
                f"does not fit in its {frame.shape[1]}×{frame.shape[0]} frames."
            )
        return cropped
