"""Errors whose message is meant for the user. Pages, the API, commands and jobs all show it as it is."""


class Refusal(Exception):
    """What was asked cannot be done, and the message says why."""


class Conflict(Refusal):
    """Somebody changed the thing in the meantime."""


class Cancelled(Exception):
    """Raised inside a job that was cancelled, or given to another worker."""
