import pytest

from atpil_ros.bags.messages import HEADER, IMAGE, JOINT_STATE, POINT_STAMPED, POSE_STAMPED
from atpil_ros.bags.playlist import why_left_out


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("/target_camera/image_raw", IMAGE),
        ("/rig/episodes", HEADER),
        ("/arm/joint_states", JOINT_STATE),
        ("/aruco_single/pose", POSE_STAMPED),
        ("/tag_3/position", POINT_STAMPED),
        ("/detected_ball", POINT_STAMPED),
    ],
)
def test_plain_measurements_are_replayed(name, kind):
    assert why_left_out(name, kind) is None


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("/cmd_vel", "geometry_msgs/msg/Twist"),
        ("/trigger", HEADER),
        ("/commands", JOINT_STATE),
        ("/joints", JOINT_STATE),
        ("/leader/joint_states", JOINT_STATE),
        ("/Desired/joint_states", JOINT_STATE),
        ("/goal_pose", POSE_STAMPED),
        ("/equilibrium_pose", POSE_STAMPED),
        ("/stage/pose", POSE_STAMPED),
        ("/aruco/target_pose", POSE_STAMPED),
        ("/clicked_point", POINT_STAMPED),
    ],
)
def test_whatever_could_move_a_robot_is_left_out(name, kind):
    assert why_left_out(name, kind)
