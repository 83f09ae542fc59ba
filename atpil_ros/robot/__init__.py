"""Commanding a robot safely: the gate, what it is told of the robot, and real play."""
