"""The `main` of each node's executable."""

import sys

from atpil_ros.errors import AtpilError
from atpil_ros.interrupts import interruptible


def main(name: str) -> None:
    try:
        with interruptible():
            from atpil_ros.nodes.hosting import host, ros
            from atpil_ros.runs.summary import describe_run

            with ros(sys.argv, local=False):
                folder = host([name])
            print(describe_run(folder.summary(), folder.path))
    except KeyboardInterrupt:
        pass
    except AtpilError as error:
        sys.exit(f"{name}: {error}")
