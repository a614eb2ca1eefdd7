"""What the library raises and warns of."""


class Error(Exception):
    """The base of every error of sparserec's."""


class ArgumentError(Error, ValueError):
    """The call is wrong, whatever the data: a bad name, keyword or parameter."""


class DataError(Error, ValueError):
    """The data is malformed or ambiguous, or does not suit the request."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file, folder or data set."""


class MemoryLimitError(Error, MemoryError):
    """The work would not fit in memory, and was not begun."""


class NumericalError(Error, ArithmeticError):
    """Training diverged, or a solver did not converge."""


class UnsupportedError(Error, NotImplementedError):
    """This model or this build cannot do what was asked."""


class Notice(UserWarning):
    """Something worth knowing that stopped nothing, such as rows that were left out."""
