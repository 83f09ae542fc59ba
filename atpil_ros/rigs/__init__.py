"""Where episodes come from without ROS: the simulated world and bags."""
