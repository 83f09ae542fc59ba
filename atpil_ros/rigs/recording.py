"""Writes the simulated world's episodes as a bag."""

from pathlib import Path

from atpil_ros.bags import messages
from atpil_ros.bags.writing import BagWriter
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import SECOND, Kind, Track
from atpil_ros.learning.grounded.play import Play
from atpil_ros.progress import track
from atpil_ros.rigs.cameras import check_expert, rig_cameras
from atpil_ros.rigs.simulated import SimulatedRig
from atpil_ros.robot.limits import command_kind, controller_order
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks import task_of


def record_simulated(settings: Settings, kind: Kind, count: int, path: Path) -> None:
    """Write every camera and the episode markers, and for play also joint states and commands."""
    task = task_of(settings)
    if kind == "demonstration":
        check_expert(task)
    rng = stream(settings.seed, "recording", kind)
    # Episodes of their own, or the two kinds would share their goals with each other.
    own_seed = settings.model_copy(update={"seed": int(rng.integers(2**63))})
    rig = SimulatedRig(task, own_seed, rig_cameras(task, settings))
    order = controller_order(task, settings.robot)
    with BagWriter(path) as bag:
        actor = Play(task, count, rng) if kind == "play" else None
        takes = rig.record(kind, dict.fromkeys(rig.views, Framing()), count, actor)
        for number, take in enumerate(track(takes, "recording", count)):
            start = SECOND + number * (take.duration + SECOND // 2)
            end = start + take.duration
            entries = [(start, settings.episodes_topic, messages.header(start, f"{kind}/start"))]
            for view, clip in take.clips.items():
                for stamp, frame in clip.shifted(start):
                    entries.append(
                        (stamp, f"/{view}/image_raw", messages.image(frame, stamp, view))
                    )
            for stamp, state in take.robot.shifted(start) if take.robot else ():
                positions, velocities = state[: len(task.joints)], state[len(task.joints) :]
                message = messages.joint_state(task.joints, positions, velocities, stamp)
                entries.append((stamp, settings.joint_states_topic, message))
            if take.robot and take.actions is not None:
                command = command_kind(task, settings.robot)
                sent = task.commands_of(command, take.robot.values, take.actions)
                for stamp, values in Track(task.times[:-1] + start, sent[:, order]):
                    entries.append((stamp, messages.SIMULATED_COMMANDS, messages.command(values)))
            entries.append((end, settings.episodes_topic, messages.header(end, f"{kind}/end")))
            for stamp, topic, message in sorted(entries, key=lambda entry: entry[0]):
                bag.write(topic, stamp, message)
