"""The loop, PPO, discriminators, grounding and strategies. Nothing here imports ROS or MuJoCo."""
