"""One clean way out for Ctrl-C, SIGTERM and a terminal that closes."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGHUP)


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt for the first signal, and let no later one spoil the clean-up."""
    interrupted = False

    def stop(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            raise KeyboardInterrupt

    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    previous = {
        n: signal.signal(n, stop) for n in SIGNALS if not (under_nohup and n == signal.SIGHUP)
    }
    try:
        yield
    except Exception:
        # Compiled code, rclpy's and Numba's among it, can turn the interrupt into another error.
        if interrupted:
            raise KeyboardInterrupt from None
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_IGN if interrupted else handler)
