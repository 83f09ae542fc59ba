"""Active third-person imitation learning (Klein et al., arXiv 2312.16365) for ROS 2."""
