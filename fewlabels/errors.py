"""The exception for a user's mistake, as opposed to a bug of ours, and our own warning."""


class InputError(ValueError):
    """Data, a file or a parameter that can't be used. A command prints it without a traceback."""


class FewerClustersWarning(UserWarning):
    """A fit left some of the clusters that were asked for empty."""
