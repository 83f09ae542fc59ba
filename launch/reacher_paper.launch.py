"""Learn Reacher as the paper does. `--show-args` lists the arguments."""

from launch import LaunchDescription

from atpil_ros.nodes.launching import describe_launch


def generate_launch_description() -> LaunchDescription:
    return describe_launch(__file__)
