"""The `main` of each node's executable."""

import os
import signal
import sys
from threading import Thread

from atpil_ros.errors import AtpilError
from atpil_ros.garbage import collect_seldom
from atpil_ros.interrupts import interruptible


def main(name: str) -> None:
    collect_seldom()
    try:
        with interruptible():
            from atpil_ros.nodes.graph import with_configs_read
            from atpil_ros.nodes.hosting import host, ros
            from atpil_ros.runs.summary import describe_run, describe_score

            with ros(with_configs_read(sys.argv, name), local=False):
                result = host([name])
            if isinstance(result, dict):
                print(describe_score(result))
            elif result:
                print(describe_run(result.summary(), result.path))
    except KeyboardInterrupt:
        pass
    except AtpilError as error:
        sys.exit(f"{name}: {error}")


def _end_with_parent() -> None:
    """Standard input is a pipe from `atpil`, which closes however that process ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    Thread(target=_end_with_parent, daemon=True).start()
    main(sys.argv[1])
