"""Errors whose message is written for the user."""


class SnootError(Exception):
    """The job cannot go on. The command prints the message and exits with status 2."""


class PhotoError(SnootError):
    """One photo cannot be read. The message is the cause; the record beside it names the file."""
