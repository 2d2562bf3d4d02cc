"""The one error that the command line prints."""


class RashomonError(Exception):
    """A problem that a person can act on. The message says what happened, then what to do."""
