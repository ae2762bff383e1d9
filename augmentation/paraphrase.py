"""Asks an OpenAI-compatible server (Ollama, llama.cpp, vLLM) to rewrite a text."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from augmentation.methods import UnusableAnswer
from jobs.errors import Refusal

INSTRUCTION = (
    "Rewrite the biography that the user sends in words as different as possible from the original, in the same "
    "language. Keep its whole meaning: every post, employer, degree and date. Add nothing. Answer with the rewritten "
    "biography alone."
)
CONNECT_SECONDS = 5
ANSWER_SECONDS = 600  # The API's own default: a local model on a CPU is slow.
RETRIES = 2  # After a lost connection, a timeout, 408, 409, 429 or 5xx; backs off, and honours Retry-After.
SPARE_TOKENS = 200
LONGEST_DETAIL = 200


@dataclass(frozen=True)
class Endpoint:
    url: str  # Up to and including the version, as in http://localhost:11434/v1.
    model: str
    api_key: str = field(default="", repr=False)


def paraphrase(endpoint: Endpoint, text: str, seed: int) -> str:
    completion = _complete(endpoint, text, seed)
    try:
        choice = completion.choices[0]
        answer = (choice.message.content or "").rpartition("</think>")[2].strip()  # Reasoning models think first.
    except (AttributeError, LookupError, TypeError) as error:
        raise _not_a_completion() from error
    if choice.finish_reason == "length":
        raise UnusableAnswer(_("The paraphrasing model did not finish its answer. Try a larger model or context."))
    if not answer:
        raise UnusableAnswer(_("The paraphrasing model gave an empty answer."))
    return answer


def _complete(endpoint: Endpoint, text: str, seed: int) -> Any:
    import openai  # Slow to import, and most projects never paraphrase.

    _check(endpoint)
    try:
        with openai.OpenAI(
            base_url=endpoint.url,
            # Never empty, or the client would send this server the key in OPENAI_API_KEY.
            api_key=endpoint.api_key or "none",
            timeout=openai.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
            # A text goes to the address that the manager set, and to no other.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        ) as client:
            return client.chat.completions.create(
                model=endpoint.model,
                messages=[{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": text}],
                seed=seed,
                # A token a character is ample, and stops a small model that has begun to repeat itself.
                max_tokens=len(text) + SPARE_TOKENS,
            )
    except openai.APITimeoutError as error:
        raise Refusal(_("The paraphrasing server did not answer in time.")) from error
    except openai.APIConnectionError as error:
        raise Refusal(_("The paraphrasing server cannot be reached. Check its address and that it runs.")) from error
    except openai.APIStatusError as error:
        raise Refusal(_refusal(endpoint, error.status_code, error.body)) from error
    except (openai.APIError, ValueError) as error:
        raise _not_a_completion() from error


def _check(endpoint: Endpoint) -> None:
    try:
        address = urlsplit(endpoint.url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable or not endpoint.url.isprintable():
        raise Refusal(_("The paraphrasing server's address should look like http://localhost:11434/v1."))
    if not (endpoint.api_key.isascii() and endpoint.api_key.isprintable()):
        raise Refusal(_("The paraphrasing server's API key has characters that no key has. Paste it again."))


def _refusal(endpoint: Endpoint, status: int, body: object) -> str:
    if status in (401, 403):
        return _("The paraphrasing server refused the API key.")
    if status == 404:
        return _("The paraphrasing server has no model named %s, or its address should end in /v1.") % repr(
            endpoint.model
        )
    # Only the API's own error message is shown: any other page that the address serves stays unread.
    detail = str(body.get("message") or body.get("detail") or "")[:LONGEST_DETAIL] if isinstance(body, dict) else ""
    return " ".join([_("The paraphrasing server answered with status %s.") % status, detail]).strip()


def _not_a_completion() -> Refusal:
    return Refusal(_("The paraphrasing server's answer is not a chat completion. Check its address."))
