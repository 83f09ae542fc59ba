"""One clean way out for Ctrl-C and SIGTERM."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt for the first signal, and let no later one spoil the clean-up."""
    interrupted = False

    def stop(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            raise KeyboardInterrupt

    previous = [signal.signal(number, stop) for number in SIGNALS]
    try:
        yield
    except Exception:
        # Compiled code, rclpy's and Numba's among it, can turn the interrupt into another error.
        if interrupted:
            raise KeyboardInterrupt from None
        raise
    finally:
        for number, handler in zip(SIGNALS, previous, strict=True):
            signal.signal(number, signal.SIG_IGN if interrupted else handler)
