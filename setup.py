"""One layout for colcon, pip and wheels."""

from glob import glob

from setuptools import find_packages, setup

PACKAGE = "atpil_ros"

setup(
    name=PACKAGE,
    version="0.1.0",
    description="Active third-person imitation learning for ROS 2",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={PACKAGE: ["py.typed", "tasks/*.safetensors", "experiments/*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/config", glob("config/*.*")),
        (f"share/{PACKAGE}/config/sweeps", glob("config/sweeps/*")),
        (f"share/{PACKAGE}/launch", glob("launch/*.launch.py")),
        # ROS looks for node executables here, while `atpil` belongs on the PATH.
        (f"lib/{PACKAGE}", glob("scripts/*")),
    ],
    entry_points={"console_scripts": [f"atpil = {PACKAGE}.cli.main:main"]},
    install_requires=[
        "backports.zstd>=1; python_version < '3.14'",
        "filelock>=3.14",
        "gymnasium[mujoco]>=1.1,<2",
        "highspy>=1.8,<2",
        "jinja2>=3.1",
        "lz4>=4",
        "matplotlib>=3.8,<4",
        "mujoco>=4.2,<5",
        "numba>=0.61",
        "numpy>=2,<3",
        "onnx>=1.16,<2",
        "onnxruntime>=1.19,<2",
        "opencv-python-headless>=4.11,<6",
        "pillow>=10.1",
        "platformdirs>=4",
        "pydantic>=2.7,<3",
        "rich>=13",
        "rosbags>=0.11.9,<0.12",
        "ruamel.yaml>=0.18",
        "safetensors>=0.4",
        "scipy>=1.13,<2",
        "tensorboard>=2.18,<3",
        "threadpoolctl>=3.5",
        "torch>=2.6,<3",
    ],
    extras_require={
        # Third-party wheels of rclpy for Linux x86-64. Never mix them with a sourced ROS.
        "ros": [
            "ros-rclpy[fastrtps]>=7.1,<10",
            "ros-diagnostic-msgs",
            "ros-geometry-msgs",
            "ros-sensor-msgs",
            "ros-std-srvs",
        ],
        "sweep": ["dask[distributed]>=2024.8"],
        "dev": [
            "hypothesis",
            "import-linter",
            "mypy",
            "pytest",
            "pytest-xdist",
            "ruff",
            "selenium",
        ],
    },
)
