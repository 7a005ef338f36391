"""The one exception that users are meant to see."""


class NmtError(Exception):
    """A mistake that the user can mend. The message names the file, line or key, and the remedy.

    The command line prints it without a traceback and exits with status 2.
    """
