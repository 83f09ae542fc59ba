"""Have a run's policy command a robot: by default, the simulated one."""

from launch import LaunchDescription

from atpil_ros.nodes.launching import describe_deployment


def generate_launch_description() -> LaunchDescription:
    return describe_deployment(__file__)
