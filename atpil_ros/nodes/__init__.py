"""Thin rclpy adapters: the only place that imports rclpy."""
