import threading
from collections import Counter

import pytest
from django.db import connection

from jobs import kinds
from jobs.errors import Refusal
from labeling import labels, signals
from labeling.intake import corrections, planning, suspects, undoing
from labeling.models import Label, Project
from tests.labeling.intake.files import assert_splits_hold, corpus, notes, row, scores

ANA, LUIS = row("Ana Gil Paz"), row("Luis Mora Rey")


def undo(source):
    return kinds.run_here(undoing.start(source.project, source, here=True))


def test_a_repeat_adds_nothing(take, project):
    rows = [ANA | scores(0.3), LUIS, {"bio": "Abogado."}, ANA | scores(0.3)]
    first, before = take(rows), corpus(project)
    again = take(rows)
    assert (first.counts["added"], first.counts["present"], again.counts["present"]) == (3, 1, 4)
    assert corpus(project) == before


def test_bad_scores_refuse_the_file_by_row_unless_the_rest_is_asked_for(take, project):
    bad = [scores(0.75), scores(7), scores(0.5) | {"P": ""}, scores("alto")]
    rows = [ANA | scores(1), *(row(f"Persona {number}") | given for number, given in enumerate(bad))]
    with pytest.raises(Refusal, match=r"(?s)row 3: F: 0.75.*row 4: F: 7.*row 5: .*none for P.*row 6: F: “alto”"):
        take(rows)
    assert not project.biographies.exists()
    assert take(rows, skip_refused=True).counts["refused"] == 4
    assert Label.objects.get().tenths == [10, 0, 0, 0, 0, 0]


def test_one_text_with_two_scores_from_one_annotator_is_refused(take):
    with pytest.raises(Refusal, match=r"row 3: Row 2 .* other scores"):
        take([ANA | scores(0.1), ANA | {"year": 2020} | scores(0.2)])


def test_scores_alone_are_matched_by_id(take, project, django_capture_on_commit_callbacks):
    take([ANA | {"id": "a"} | scores(0.2), LUIS | {"id": "b"}])
    heard = []
    signals.labels_saved.connect(receiver := lambda revised, **news: heard.extend(revised))
    with django_capture_on_commit_callbacks(execute=True):
        take([{"id": "a"} | scores(0.8), {"id": "b"} | scores(1)], annotator="berta")
    signals.labels_saved.disconnect(receiver)
    ana, luis = project.texts.order_by("pk")
    assert (ana.final[0], ana.label_count, ana.disputed, luis.final[0], heard) == (0.5, 2, True, 1, [ana.pk])
    with pytest.raises(Refusal, match="no biography has the id c"):
        take([{"id": "c"} | scores(1)])


def test_corrected_file_updates_and_undo_puts_it_back(take, project):
    eva = row("Eva Sanz Oliu")
    take([ANA | scores(0.2), LUIS | scores(0.4), eva])
    before = corpus(project)
    reworded = LUIS["bio"] + " Y más."
    corrected = take([ANA | scores(0.9), LUIS | {"bio": reworded}, eva | {"name": "Eva Sanz Olíus"}])
    assert (corrected.counts["added"], corrected.counts["updated"]) == (0, 3)
    assert [(found[0], found[3], found[5][:1]) for found in corpus(project)] == [
        ("Ana Gil Paz", ANA["bio"], [0.9]),
        ("Eva Sanz Olíus", eva["bio"], []),
        ("Luis Mora Rey", reworded, [0.4]),
    ]
    assert Label.objects.get(revision=2).past.get().tenths[0] == 2
    undo(corrected)
    assert corpus(project) == before
    assert (project.texts.count(), project.directors.count()) == (3, 3)


def test_mending_swapped_fields_replaces_the_entry(take, project):
    take([ANA | {"name": ANA["company"], "company": ANA["name"]}])
    before = corpus(project)
    mended = take([ANA])
    assert [rows.get().name for rows in (project.directors, project.companies)] == [ANA["name"], ANA["company"]]
    undo(mended)
    assert corpus(project) == before


def test_file_never_replaces_an_experts_label_or_the_text_that_they_scored(take, project, expert):
    take([ANA, LUIS])
    for text in project.texts.all():
        labels.save(expert, text.pk, [5] * 6, None, assisted=False)
    before = corpus(project)
    source = take([ANA | scores(0.1), LUIS | {"bio": LUIS["bio"] + " Y más."}], annotator="Elena")
    assert [number for number, _cause in notes(source, "kept")] == [2, 3]
    assert corpus(project) == before


def test_ids_that_start_again_in_each_years_file_overwrite_nothing(take, project):
    take([ANA | {"id": 1}, LUIS | {"id": 2}])
    take([ANA | {"id": 1, "year": 2020}, row("Eva Sanz Oliu", id=2, year=2020)])
    assert project.biographies.count() == 4
    with pytest.raises(Refusal, match="Several biographies have the id 2"):
        take([{"id": 2} | scores(1)])


def test_id_corrects_a_year_when_the_files_other_ids_hold(take, project):
    take([ANA | {"id": 1}, LUIS | {"id": 2}])
    take([ANA | {"id": 1}, LUIS | {"id": 2, "year": 2009}])
    assert [found[2] for found in corpus(project)] == [2019, 2009]


def test_failure_while_writing_leaves_nothing(take, project, monkeypatch):
    monkeypatch.setattr(corrections, "remove_replaced", lambda plan: 1 / 0)
    with pytest.raises(Refusal):
        take([ANA | scores(1)])
    assert not any(rows.exists() for rows in (project.texts, project.directors, project.companies, project.imports))


def test_label_saved_while_an_import_is_planned_wins(take, project, expert, monkeypatch, transactional_db):
    take([ANA])
    text_id, plan = project.texts.get().pk, planning.Plan

    def save():
        labels.save(expert, text_id, [5] * 6, None, assisted=False)
        connection.close()

    def interrupted(*arguments):
        made = plan(*arguments)
        (saver := threading.Thread(target=save)).start()
        saver.join()
        return made

    monkeypatch.setattr(planning, "Plan", interrupted)
    source = take([ANA | scores(0.1), LUIS], annotator="elena")
    assert (Label.objects.get().tenths, source.counts["kept"], source.counts["added"]) == ([5] * 6, 1, 1)


def test_undo_removes_all_but_what_an_expert_has_scored(take, project, expert):
    source = take([ANA | scores(0.2), LUIS | scores(0.4) | {"company": "Otra"}])
    labels.save(expert, project.texts.get(content=ANA["bio"]).pk, [5] * 6, None, assisted=False)
    assert undo(source) == {"removed": 1, "spared": 1}
    assert [found[-2:] for found in corpus(project)] == [([0.5] * 6, [("elena", [5] * 6)])]
    assert (project.texts.count(), project.directors.count(), project.companies.count()) == (1, 1, 1)
    with pytest.raises(Refusal, match="only once"):
        undo(source)


def test_import_that_a_later_one_builds_on_is_undone_after_it(take, project):
    first, _repeat, unrelated = take([ANA | {"id": "a"}]), take([ANA | {"id": "a"}]), take([LUIS])
    second = take([{"id": "a"} | scores(1)])
    with pytest.raises(Refusal, match=f"Import {second.pk} .* Undo it first"):
        undo(first)
    for source in (second, first, unrelated):
        undo(source)
    assert not project.texts.exists()


def test_splits_follow_the_shares_and_not_the_order_of_rows(take, project):
    rows = [row(f"Persona {number}", f"{number} {year}", year=year) for number in range(300) for year in (2018, 2019)]
    take(rows)
    take(rows[::-1], into=(other := Project.objects.create(slug="other")))
    drawn = [set(each.texts.values_list("digest", "split", "group", "draw", "lot")) for each in (project, other)]
    assert drawn[0] == drawn[1]
    shares = Counter(project.directors.values_list("split", flat=True))
    assert 18 < shares["test"] < 42
    assert 18 < shares["validation"] < 42
    assert project.texts.values("group").distinct().count() == 300


def test_files_splits_are_honoured_and_validation_is_drawn_from_train(take, project):
    rows = [row(f"Persona {number}", split="test" if number < 20 else "train") for number in range(120)]
    take([*rows, row("Persona 0", "another year", year=2020)])
    splits = Counter(project.texts.values_list("split", flat=True))
    assert (splits["test"], take(rows).counts["moved"]) == (21, 0)
    assert 3 < splits["validation"] < 20


def test_near_copy_links_two_directors_towards_train_and_a_generic_text_links_nobody(take, project):
    generic = [row(name, bio="Abogado.", year=2001) for name in ("Ana Gil Paz", "Luis Mora Rey")]
    take([ANA | {"split": "test"}, LUIS | {"split": "validation"}, *generic])
    assert dict(project.directors.values_list("name", "split")) == {
        "Ana Gil Paz": "test",
        "Luis Mora Rey": "validation",
    }
    edited = ANA["bio"].replace(ANA["bio"].split()[30], "desde 2020")
    source = take([row("A. Gil", bio=edited, split="validation", year=2020)])
    assert project.directors.get(name="Ana Gil Paz").split == "validation"
    assert source.counts["moved"] == 1
    assert "near copy" in notes(take([ANA | {"split": "test"}]), "warning")[0][1]
    assert_splits_hold(project)


def test_cleaning_keeps_the_original_and_lists_suspects(take, project):
    garbled = "CatedrÃ¡tica de Derecho Mercantil en la Universidad de Sevilla."
    swapped = {"name": "Socio de un despacho", "bio": "Luis Mora Rey"}
    crossed = row("Naviera Sur, S.A.", company="Eva Sanz Oliu")
    take([ANA | {"bio": garbled}, swapped, crossed, LUIS | {"bio": ""}, row("Pau Roig Sala")])
    found = {
        kind: sorted(suspects.of_kind(project, kind).values_list("source_row", flat=True)) for kind in suspects.KINDS
    }
    assert found == {"repaired": [2], "swapped": [3, 4], "short": [3]}
    assert suspects.of_kind(project, "repaired").get().original == garbled
    assert [note["row"] for note in suspects.empty_rows(project)] == [5]
