"""The exception for a user's mistake, as opposed to a bug of ours."""


class InputError(ValueError):
    """Data, a file or a parameter that can't be used. A command prints it without a traceback."""
