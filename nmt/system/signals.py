"""The signals that ask a process to end."""

import signal


def ending_signals() -> list[signal.Signals]:
    """SIGTERM, and SIGHUP where the system has it and `nohup` has not turned it off."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    return [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
