"""The command line: parse, call the library, show."""

import signal
import sys

INTERRUPTED = 130


def main() -> None:
    """The `fewface` command. It imports the rest itself, so that Ctrl-C is quiet from the start."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    # A background job ignores Ctrl-C, and must go on doing so.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from fewface.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception:
        # A compiled module that is interrupted as it loads raises an ImportError instead.
        if not interrupted:
            raise
        sys.exit(INTERRUPTED)
    finally:
        # While Python shuts down, there is nowhere left to catch it.
        if signal.getsignal(signal.SIGINT) is interrupt:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
