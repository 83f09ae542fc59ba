"""Trains one of the paper's architectures on filmed episodes of the expert and the learner."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from atpil_ros.footage.take import Take
from atpil_ros.learning.images.architectures import ARCHITECTURES
from atpil_ros.learning.images.pairs import Pairs
from atpil_ros.learning.images.trunks import Trunk1D, Trunk2D
from atpil_ros.learning.interfaces import Discriminator, Episodes, Setup, State
from atpil_ros.learning.networks import tensor
from atpil_ros.learning.optimisers import Adam

CHUNK = 256
"""Pairs that are judged at once."""


class ImageDiscriminator(Discriminator):
    def __init__(self, setup: Setup):
        super().__init__(setup)
        self._task, self._settings = setup.task, setup.settings.images
        self._views = list(setup.cameras)
        self._flat = _all_one_pixel_high(setup)
        trunk = Trunk1D if self._flat else Trunk2D
        self._size = trunk.size
        self.network = ARCHITECTURES[setup.settings.discriminator](trunk, _conditions(setup))
        if _applies(self._settings.spectral_norm, by_table=self._flat):
            self.network.normalise_spectra()
        # Networks on one row of pixels are too small to gain from a GPU.
        on_cpu = self._flat and setup.settings.device == "auto"
        self.device = torch.device("cpu") if on_cpu else torch.device(setup.device)
        self.network.to(self.device)
        self._halved = (
            self.device.type == "cuda" and not self._flat and torch.cuda.is_bf16_supported(False)
        )
        self._flip = _applies(self._settings.flip, by_table=not self._flat)
        self._optimiser = Adam(self.network.parameters())
        self._demonstrations: defaultdict[str, list[Tensor]] = defaultdict(list)

    def watch(self, view: str, takes: Sequence[Take]) -> None:
        self._demonstrations[view] += [
            self._fitted(take.clips[view].nearest(self._task.times)) for take in takes
        ]

    def update(self, learner: Episodes) -> dict[str, float]:
        figures: dict[str, float] = {}
        for view, frames in learner.frames.items():
            if kept := self._demonstrations[view]:
                picked = np.resize(self.setup.rng.permutation(len(kept)), len(frames))
                both = torch.stack([*self._fitted(frames), *(kept[i] for i in picked)])
                figures |= self._fit(view, self._pairs(both))
            if not self._settings.replay:
                kept.clear()
        return figures

    @torch.no_grad()
    def rewards(self, learner: Episodes, view: str) -> np.ndarray:
        pairs, index = self._pairs(self._fitted(learner.frames[view])), self._views.index(view)
        if self.network.training:
            self.network.eval()
        logits = [self.network(pairs[at : at + CHUNK], index) for at in range(0, len(pairs), CHUNK)]
        return softplus(-torch.cat(logits)).view(pairs.shape).cpu().numpy()

    def state_dict(self) -> State:
        return {
            "network": self.network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "demonstrations": self._demonstrations,
        }

    def load_state_dict(self, state: State) -> None:
        self.network.load_state_dict(state["network"])
        self._optimiser.load_state_dict(state["optimiser"])
        for view, clips in state["demonstrations"].items():
            self._demonstrations[view] = list(map(self._fitted, clips))

    def _fit(self, view: str, pairs: Pairs) -> dict[str, float]:
        """The first half of the pairs is the learner's, labelled 1, and the rest the expert's."""
        settings, rng, device = self._settings, self.setup.rng, self.device
        half, index = len(pairs) // 2, self._views.index(view)
        batches = max(1, round(half / settings.batch_size))
        self.network.train()
        for _ in range(settings.epochs):
            order = np.column_stack([rng.permutation(half), half + rng.permutation(half)])
            targets = np.abs([1, 0] - rng.uniform(0, settings.label_noise, order.shape))
            columns = torch.as_tensor(order, device=device), tensor(targets).to(device)
            for which, labels in zip(*(c.tensor_split(batches) for c in columns), strict=True):
                batch = pairs[which.flatten()]
                if self._flip and rng.random() < 0.5:
                    batch = batch.mirrored()
                with torch.autocast(device.type, torch.bfloat16, self._halved):
                    logits = self.network(batch, index).view(-1, 2).float()
                loss = binary_cross_entropy_with_logits(logits, labels)
                self._optimiser.descend(loss, settings.learning_rate)
        accuracy = ((logits > 0) == (labels > 0.5)).float().mean()
        return {f"loss/{view}": loss.item(), f"accuracy/{view}": accuracy.item()}

    def _fitted(self, frames: np.ndarray | Tensor) -> Tensor:
        """Move frames (..., height, width, 3) to the device, at the size that the trunk takes."""
        moved = torch.as_tensor(frames, device=self.device)
        for axis, size in enumerate(self._size, start=-3):
            if (given := moved.shape[axis]) != size:
                nearest = (2 * torch.arange(size, device=self.device) + 1) * given // (2 * size)
                moved = moved.index_select(axis, nearest)
        return moved

    def _pairs(self, frames: Tensor) -> Pairs:
        return Pairs(frames, self._task.shift, crop=not self._flat)


def _applies(setting: str, by_table: bool) -> bool:
    return by_table if setting == "table" else setting == "always"


def _all_one_pixel_high(setup: Setup) -> bool:
    task = setup.task
    positions = task.positions(task.start(1, np.random.default_rng(0)))
    viewpoints = set(map(task.viewpoint, setup.cameras.values()))
    return all(task.renderer(each).render(positions).shape[1] == 1 for each in viewpoints)


def _conditions(setup: Setup) -> torch.Tensor:
    """Return each camera's pose (appendix H.1) or else its index, standardised over the rig."""
    viewpoints = enumerate(map(setup.task.viewpoint, setup.cameras.values()))
    numbers = np.array(
        [
            (i,) if isinstance(v, str) else (v.azimuth, v.elevation, v.distance)
            for i, v in viewpoints
        ]
    )
    return tensor((numbers - numbers.mean(axis=0)) / (numbers.std(axis=0) + 1e-6))
