"""One clean way out for Ctrl-C, SIGTERM and a terminal that closes."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer, main_thread

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGHUP)
RETRY_SECONDS = 0.01


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt for the first signal, and let no later one spoil the clean-up."""
    interrupted = False
    show = sys.unraisablehook

    def stop(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            raise KeyboardInterrupt

    def in_finalizer(error: "sys.UnraisableHookArgs") -> None:
        """Python drops an interrupt that lands in a finalizer, so send it again. One that lands
        in a constructor leaves half an object, whose finalizer then fails to no one's harm."""
        nonlocal interrupted
        if error.exc_type is KeyboardInterrupt:
            Timer(RETRY_SECONDS, signal.pthread_kill, (main_thread().ident, signal.SIGINT)).start()
            interrupted = False
        elif not interrupted:
            show(error)

    sys.unraisablehook = in_finalizer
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
        if not interrupted:
            sys.unraisablehook = show
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_IGN if interrupted else handler)
