"""The one exception that is shown to users without a traceback."""


class AtpilError(Exception):
    """A fault that the user can mend. The message names the thing, the cause and the way out."""
