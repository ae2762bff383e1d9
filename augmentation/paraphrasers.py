"""A project's paraphrasing server, and the answers of it that are kept for trainings and studies."""

import math
import time
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Avg
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from augmentation.methods import Rewrite
from augmentation.models import Answer, Paraphraser
from augmentation.paraphrase import Endpoint, paraphrase
from jobs.errors import Refusal
from jobs.running import Work
from labeling import audit
from labeling.models import Membership, Project

GUESSED_SECONDS = 5.0  # For one answer of a server that has given none yet.


def require(project: Project) -> Paraphraser:
    server = Paraphraser.objects.filter(project=project).first()
    if server is None:
        raise Refusal(_("Paraphrasing needs a language-model server. A manager sets one on the page of batches."))
    return server


@transaction.atomic
def choose(member: Membership, url: str, model: str, api_key: str = "") -> None:
    """An empty address turns it off. A stored key is kept only for the address that it was given for."""
    servers = Paraphraser.objects.filter(project=member.project)
    api_key = api_key or servers.filter(url=url).values_list("api_key", flat=True).first() or ""
    servers.exclude(url=url, model=model).delete()  # With its answers, which are not the new model's.
    if url:
        servers.update_or_create(project=member.project, url=url, model=model, defaults={"api_key": api_key})
    audit.record(member, gettext_noop("Set the paraphrasing server to “%(url)s”"), url=url)


def rewriter(server: Paraphraser) -> Rewrite:
    def rewrite(text: str, seed: int) -> str:
        answer = paraphrase(Endpoint(server.url, server.model, server.api_key), text, seed)
        if not Paraphraser.objects.filter(pk=server.pk).exists():  # No more texts may go to it.
            raise Refusal(_("The paraphrasing server was changed or turned off meanwhile."))
        return answer

    return rewrite


def keeping(work: Work, server: Paraphraser, text_ids: Mapping[str, int], total: int) -> Rewrite:
    """Asks for each paraphrase once. A study's arms share them, and a killed run goes on with the same ones."""
    ask, done = rewriter(server), 0

    def rewrite(text: str, turn: int) -> str:
        nonlocal done
        work.report(_("Paraphrasing"), done, total)
        done += 1
        key = {"server": server, "text_id": text_ids[text], "turn": turn}
        if kept := Answer.objects.filter(**key).first():
            return kept.content
        began = time.monotonic()
        answer = {"content": ask(text, turn), "seconds": time.monotonic() - began}
        with work.still_mine():
            return Answer.objects.get_or_create(**key, defaults=answer)[0].content  # Another worker may be first.

    return rewrite


def outstanding(server: Paraphraser, texts: int, count: int, seeds: int) -> tuple[int, float]:
    """About how many answers are still to be asked for, to draw `count` with each seed, and their seconds."""
    turns = math.ceil(count / texts)
    last_share = count / texts - (turns - 1)  # Each seed picks its own texts for the last turn.
    needed = texts * (turns - (1 - last_share) ** seeds)
    missing = max(round(needed) - server.answers.filter(turn__lt=turns).count(), 0)
    return missing, missing * server.answers.aggregate(mean=Avg("seconds", default=GUESSED_SECONDS))["mean"]
