import json

import pytest
from django.core import serializers
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jobs import kinds
from jobs.errors import Refusal
from labeling.intake import aliases, erasure, names, proposals, resemblance, undoing
from labeling.models import Correction, Import, Merge, Project, Proposal
from tests.labeling.intake.files import assert_splits_hold, corpus, long_text, row


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("DON JOSÉ Mª GARCÍA-LÓPEZ", "García López, José María", True),
        ("D.ª Ana M.ª Gil Paz", "GIL PAZ, DOÑA ANA MARIA", True),
        ("BOONE POWELL JR.", "Boone Powell, Jr.", True),
        ("Dr. Amy L. Ladd, M.D., Ph.D.", "Ladd, Amy L.", True),
        ("José García López", "José López García", False),
        ("Boone Powell", "Boone Powell, Jr.", False),
        ("José García", "José García López", False),
    ],
)
def test_which_spellings_are_one_name(first, second, same):
    assert (names.person_key(first) == names.person_key(second)) is same


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("jose garcia", "jose maria garcia lopez", "shorter"),
        ("j garcia lopez", "jose garcia lopez", "shorter"),
        ("ana jimenez paz", "ana gimenez paz", "spelling"),
        ("luis de la fuente", "luis fuente", "spelling"),
        ("jose garcia lopez", "jose lopez garcia", None),
        ("ana gil paz", "eva gil paz", None),
        ("perfil 0001", "perfil 0002", None),
    ],
)
def test_which_names_are_proposed(first, second, reason):
    assert resemblance.people({1: first, 2: second}).get((1, 2)) == reason


def test_company_keeps_its_identity_by_tax_id_and_takes_details_from_a_table(take, project):
    take(
        [
            row("Ana Gil Paz", company="Banco Uno"),
            row("Ana Gil Paz", company="Grupo Primero, S.A.", nif="A-00000017", year=2020),
            row("Luis Mora Rey", company="BANCO UNO, S. A.", nif="a00000017"),
        ]
    )
    table = take([{"Nombre": "Grupo Primero", "CIF": "A00000017", "Sector": "Banca", "ISIN": "ES0000000017"}])
    details = project.companies.values_list("name", "sector", "isin")
    assert details.get() == ("Grupo Primero, S.A.", "Banca", "ES0000000017")
    kinds.run_here(undoing.start(project, table, here=True))
    assert details.get() == ("Grupo Primero, S.A.", "", "")
    take([row("Eva Sanz Oliu", company="Banco Uno", nif="A00000025")])
    with pytest.raises(Refusal, match="Several companies have had this name"):
        take([row("Pau Roig Sala", company="Banco Uno")])
    with pytest.raises(Refusal, match="different tax ids"):
        aliases.merge(project, "company", *project.companies.values_list("pk", flat=True))


def test_merge_moves_towards_train_for_good_and_can_be_undone(take, project):
    rows = [row("José García López", split="test"), row("José García", split="validation", year=2018)]
    take(rows)
    kinds.run_here(proposals.search.create(project.pk))
    full, short = proposals.waiting(project).get().entries
    merge = aliases.merge(project, "director", full.pk, short.pk)
    assert take([*rows, row("GARCÍA, JOSÉ", year=2017)]).counts["added"] == 1
    assert {(found[0], found[4]) for found in corpus(project)} == {("José García López", "validation")}
    aliases.unmerge(project, merge.pk)
    assert [(found[0], found[2], found[4]) for found in corpus(project)] == [
        ("José García", 2017, "validation"),
        ("José García", 2018, "validation"),
        ("José García López", 2019, "validation"),
    ]
    kinds.run_here(proposals.search.create(project.pk))
    assert not proposals.waiting(project).exists()


def test_namesakes_stay_apart_when_the_file_comes_again(take, project):
    rows = [row("Ana Gil Paz"), row("Ana Gil Paz", "other", company="Naviera Sur")]
    take(rows)
    other = project.biographies.get(company__name="Naviera Sur")
    namesake = aliases.separate(project, other.director_id, [other.pk])
    source = take([*rows, row("Ana Gil Paz", "later", company="Naviera Sur", year=2020)])
    assert (source.counts["added"], source.counts["updated"], namesake.biographies.count()) == (1, 0, 2)


def test_forgetting_leaves_no_copy_of_a_name_or_text(take, project):
    take([row("Zoilo Quesada Uribe", "old"), row("Zoilo Quesada", year=2018)])
    take([row("Zoilo Quesada Uribe", "new"), row("Eva Sanz", year="Zoilo Quesada Uribe")], skip_refused=True)
    aliases.merge(project, "director", *project.directors.values_list("pk", flat=True))

    def held():
        models = (Import, Correction, Merge, Proposal)
        found = serializers.serialize("python", [row for model in models for row in model.objects.all()])
        return json.dumps(found, default=str, ensure_ascii=False)

    assert "Zoilo" in held()
    assert long_text("old") in held()
    erasure.forget(project, project.directors.get())
    assert "Zoilo" not in held()
    assert long_text("old") not in held()


TEXTS = ["Abogado.", "Economista.", *map(long_text, range(4)), long_text(0) + " Y más."]
ROW = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["", "Ana Gil Paz", "Luis Mora Rey", "Eva Sanz Oliu", "Eva Sanz Olius"]),
        "company": st.sampled_from(["Uno", "Dos"]),
        "year": st.integers(2018, 2019),
        "bio": st.sampled_from(TEXTS),
        "split": st.sampled_from(["", "", "train", "validation", "test"]),
    }
)
STEP = st.lists(ROW, min_size=1, max_size=4) | st.tuples(
    st.sampled_from(["merge", "unmerge", "separate", "undo"]), st.integers(0, 9), st.integers(0, 9)
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ROW, min_size=3, max_size=8), st.lists(STEP, min_size=3, max_size=6))
def test_splits_hold_and_only_move_towards_train_whatever_is_done(take, first, steps):
    project = Project.objects.create(slug=f"p{Project.objects.count()}")
    order, seen = ["train", "validation", "test"], {}
    for step in [first, *steps]:
        if isinstance(step, list):
            take(step, into=project)
        else:
            act(project, *step)
        assert_splits_hold(project)
        assert not project.texts.filter(biographies=None).exists()
        now = {pk: order.index(split) for pk, split in project.texts.values_list("pk", "split")}
        assert all(now[pk] <= seen[pk] for pk in now.keys() & seen.keys())
        seen = now


def act(project, action, first, second):
    def pick(rows, number):
        return rows[number % len(rows)] if (rows := list(rows.order_by("pk"))) else None

    one, other = pick(project.directors, first), pick(project.directors, second)
    try:
        if action == "merge" and one:
            aliases.merge(project, "director", one.pk, other.pk)
        elif action == "unmerge" and (merge := pick(Merge.objects.filter(project=project), first)):
            aliases.unmerge(project, merge.pk)
        elif action == "separate" and one and (biography := pick(one.biographies, second)):
            aliases.separate(project, one.pk, [biography.pk])
        elif action == "undo":
            job = undoing.start(project, pick(project.imports, first), here=True)
        else:
            return
    except Refusal:
        return
    if action == "undo":
        kinds.run_here(job)
