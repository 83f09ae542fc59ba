"""Finds a discriminator by its name."""

from atpil_ros.learning.grounded.discriminator import GroundedDiscriminator
from atpil_ros.learning.images.architectures import ARCHITECTURES
from atpil_ros.learning.images.discriminator import ImageDiscriminator
from atpil_ros.learning.interfaces import Discriminator
from atpil_ros.plugins import load_class

DISCRIMINATORS: dict[str, type[Discriminator]] = {
    "grounded": GroundedDiscriminator,
    **dict.fromkeys(ARCHITECTURES, ImageDiscriminator),
}


def discriminator_class(name: str) -> type[Discriminator]:
    return DISCRIMINATORS.get(name) or load_class(name, Discriminator)
