"""Makes a URDF, as ROS users keep it, one that MuJoCo loads and draws."""

import os
from pathlib import Path
from xml.etree import ElementTree

import mujoco

HIDDEN, VISUAL = 3, 1
"""MuJoCo's groups of geoms."""
SPEED_LIMIT = "{}/speed_limit"
"""The name of the number in which the model keeps a joint's."""


def read_urdf(file: Path) -> mujoco.MjSpec:
    robot = ElementTree.parse(file).getroot()
    own = robot.find("mujoco")
    own = ElementTree.SubElement(robot, "mujoco") if own is None else own
    compiler = own.find("compiler")
    compiler = ElementTree.SubElement(own, "compiler") if compiler is None else compiler
    # Or it drops what the robot looks like, and links such as a tool's frame.
    compiler.attrib |= {"discardvisual": "false", "fusestatic": "false"}
    for link in robot.iter("link"):
        for visual in link.findall("visual"):
            if any(
                mesh.get("filename", "").lower().endswith(".dae") for mesh in visual.iter("mesh")
            ):
                link.remove(visual)  # MuJoCo reads no COLLADA. The collision shape is drawn.
    for mesh in robot.iter("mesh"):
        if (name := mesh.get("filename", "")).lower().endswith(".dae"):
            raise ValueError(f"MuJoCo reads no COLLADA. Convert {name} to STL or OBJ.")
        mesh.set("filename", _resolved(name, file))

    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, "unicode"))
    spec.modelfiledir = f"{file.parent}/"
    for joint in robot.findall("joint"):
        limit = joint.find("limit")
        if limit is not None and (speed := float(limit.get("velocity", 0))) > 0:
            spec.add_numeric(name=SPEED_LIMIT.format(joint.get("name")), data=[speed], size=1)
    for body in spec.bodies:
        if any(geom.group == VISUAL for geom in body.geoms):
            for geom in body.geoms:
                geom.group = VISUAL if geom.group == VISUAL else HIDDEN
    return spec


def _resolved(address: str, file: Path) -> str:
    """Look for a package around the URDF, and then among those that are installed."""
    if not address.startswith("package://"):
        return address.removeprefix("file://")
    package, _, inside = address.removeprefix("package://").partition("/")
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    folders = [folder / name for folder in file.absolute().parents for name in (package, "")]
    folders += [Path(prefix, "share", package) for prefix in prefixes]
    return next((str(f / inside) for f in folders if (f / inside).is_file()), inside)
