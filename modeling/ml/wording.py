"""Messages in the user's language. The application supplies the translator; run alone, the models speak English."""

from collections.abc import Callable

translator: Callable[[str], str] = str


def _(message: str) -> str:
    return translator(message)
