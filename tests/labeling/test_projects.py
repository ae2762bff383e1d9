import pytest

from labeling.models import Project

ESG = [{"key": "ESG", "name": "Sostenibilidad"}, {"key": "Cyber", "name": "Ciberseguridad"}]


def test_project_with_other_dimensions_is_scored_by_their_keys(api, manager, add_biography):
    client = api(manager)
    assert client.post("/api/v1/projects/", {"slug": "esg", "name": "ESG", "dimensions": ESG}).status_code == 201
    biography = add_biography(into=Project.objects.get(slug="esg"))
    saved = client.put(f"/api/v1/projects/esg/biographies/{biography.pk}/label/", {"scores": {"Cyber": 1, "ESG": 0.2}})
    assert saved.json()["scores"] == {"ESG": 0.2, "Cyber": 1}


@pytest.mark.parametrize("keys", [[], ["F", "f"], ["year"], ["=SUM"], [f"K{n}" for n in range(13)]])
def test_unusable_keys_are_refused(api, manager, keys):
    dimensions = [{"key": key, "name": "Name"} for key in keys]
    assert api(manager).patch("/api/v1/projects/default/", {"dimensions": dimensions}).status_code == 400


def test_only_a_manager_creates_projects(api, expert):
    assert api(expert).post("/api/v1/projects/", {"slug": "mine", "name": "Mine"}).status_code == 400


def test_keys_are_fixed_by_the_first_label_but_guidelines_are_not(api, manager, project, add_biography):
    add_biography(scored={manager: [0] * 6})
    change = lambda rows: api(manager).patch("/api/v1/projects/default/", {"dimensions": rows})  # noqa: E731
    assert change(project.dimension_rows[::-1]).status_code == 400
    assert (
        change([row | {"guideline": "New"} for row in project.dimension_rows]).json()["dimensions"][0]["guideline"]
        == "New"
    )


def test_saving_the_settings_in_spanish_keeps_unedited_wording_translatable(browse, manager, project):
    client, before = browse(manager), project.dimension_rows
    client.cookies["django_language"] = "es"
    context = client.get("/p/default/settings/").context
    forms = [context["form"], context["formset"].management_form, *context["formset"]]
    data = {field.html_name: field.value() for form in forms for field in form if field.value() is not None}
    assert data["form-0-name"] == "Financiero"
    client.post("/p/default/settings/", data | {"form-1-guideline": "Propia"})
    project.refresh_from_db()
    assert project.dimension_rows == [before[0], before[1] | {"guideline": "Propia"}, *before[2:]]
