"""Keeps what is linked in one group and one split.

A director's texts are linked, and so are long texts that are identical or nearly so. A short text that several
directors have links none of them. A split is drawn once, from a hash, and afterwards only moves towards train.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from labeling import bulk
from labeling.intake import snapshot, wordings
from labeling.intake.snapshot import Person, Record, Wording
from labeling.models import Biography, Director, Project, Split, Text

TRAIN_OR_VALIDATION = "train or validation"  # What `train` means in a file that has no validation rows.
TRAIN, VALIDATION, TEST = ORDER = Split.values

Node = Wording | Person
Pairs = Iterable[tuple[Wording, Wording]]


class Links:
    def __init__(self) -> None:
        self._parents: dict[Node, Node] = {}

    def root(self, node: Node) -> Node:
        parents = self._parents
        while (parent := parents.setdefault(node, node)) is not node:
            parents[node] = node = parents[parent]
        return node

    def join(self, first: Node, second: Node) -> None:
        self._parents[self.root(second)] = self.root(first)

    def components(self) -> Iterable[list[Node]]:
        found = defaultdict(list)
        for node in self._parents:
            found[self.root(node)].append(node)
        return found.values()


def settle(project: Project, biographies: Sequence[Record], linked: Pairs = (), alike: Pairs = ()) -> list[Node]:
    """Sets each text's group and split, and each director's split. Returns the stored ones that it changed.

    The pairs in `linked` are linked, and those in `alike` if they prove near-identical.
    """
    links, groups, shared = Links(), dict[int, Wording](), _shared_generic_texts(biographies)
    for first, second in linked:
        links.join(first, second)
    for biography in biographies:
        text, director = biography.text, biography.director
        links.join(text if text.group is None else groups.setdefault(text.group, text), text)
        if director:
            links.join(director if text in shared else text, director)
    for first, second in alike:
        if links.root(first) is not links.root(second) and wordings.are_near_identical(first, second):
            links.join(first, second)
    changed, numbers = [], set(groups)
    # Shared texts come last, to follow their directors.
    for members in sorted(links.components(), key=lambda members: members[0] in shared):
        texts = [member for member in members if isinstance(member, Wording)]
        seed = min([member.key for member in members if isinstance(member, Person)] or [text.digest for text in texts])
        owners = [owner.split for text in texts for owner in shared.get(text, ()) if owner.split]
        split = _split(project, seed, members, texts) or towards_train(owners) or _draw(project, seed)
        known = [text.group for text in texts if text.group is not None]
        group = min(known) if known else _new_number(seed, numbers)
        for member in members:
            is_text = isinstance(member, Wording)
            if member.pk and (member.split != split or (is_text and member.group != group)):  # type: ignore[union-attr]
                changed.append(member)
            member.split = split
        for text in texts:
            text.group = group
    return changed


def store(changed: Sequence[Node]) -> None:
    texts = [(node.group, node.split, node.pk) for node in changed if isinstance(node, Wording)]
    bulk.update(Text, ["group", "split"], texts)
    bulk.update(Director, ["split"], [(node.split, node.pk) for node in changed if isinstance(node, Person)])


def regroup(project: Project, biographies: QuerySet[Biography]) -> None:
    """After these have changed hands. Groups never come apart, as what was trained on cannot become unseen."""
    store(settle(project, snapshot.around(project, biographies).biographies))


def _shared_generic_texts(biographies: Sequence[Record]) -> dict[Node, set[Person]]:
    owners = defaultdict[Node, set[Person]](set)
    for biography in biographies:
        if biography.text.generic and biography.director:
            owners[biography.text].add(biography.director)
    return {text: directors for text, directors in owners.items() if len(directors) > 1}


def _split(project: Project, seed: str, members: Sequence[Node], texts: Sequence[Wording]) -> str:
    """The one that members already have or files ask for, if any."""
    held = towards_train([member.split for member in members if member.split])
    asked = {split for text in texts for split in text.declared}
    if TRAIN_OR_VALIDATION in asked:
        asked.remove(TRAIN_OR_VALIDATION)
        asked.add(held if held in (TRAIN, VALIDATION) else _draw_from_train(project, seed))
    return towards_train([*asked, held] if held else asked)


def towards_train(splits: Iterable[str]) -> str:
    return min(splits, key=ORDER.index, default="")


def _draw(project: Project, seed: str) -> str:
    return TEST if _hash("test", seed) % 100 < project.test_share else _draw_from_train(project, seed)


def _draw_from_train(project: Project, seed: str) -> str:
    return VALIDATION if _hash("validation", seed) % (100 - project.test_share) < project.validation_share else TRAIN


def _new_number(seed: str, taken: set[int]) -> int:
    number = _hash("group", seed)
    while number in taken:
        number += 1
    taken.add(number)
    return number


def _hash(purpose: str, seed: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{purpose} {seed}".encode()).digest()[:6])
