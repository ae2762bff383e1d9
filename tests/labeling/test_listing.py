import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling import precedents

LIST = "/api/v1/projects/default/biographies/"
LONG = "Abogada del Estado en excedencia. Socia de un despacho de Madrid desde 1998 y profesora de Derecho."


@pytest.fixture
def found(api, viewer, expert, colleague, add_biography):
    add_biography(
        "Catedrática de ECONOMÍA.", name="Íñigo Muñoz", company="Eléctrica", year=2019, scored={expert: [0] * 5 + [9]}
    )
    add_biography("Banquero, 100% dedicado.", name="Ana", company="Banco", year=2020, scored={colleague: [7] + [0] * 5})
    add_biography("Notario.", name="Luz", company="Banco", year=2019)
    return lambda **query: [row["name"] for row in api(viewer).get(LIST, query).json()["results"]]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"q": "economia CATEDRÁTICA"}, ["Íñigo Muñoz"]),
        ({"q": "munoz electrica"}, ["Íñigo Muñoz"]),
        ({"q": "100%"}, ["Ana"]),
        ({"q": "_"}, []),
        ({"year": 2019, "status": "unscored"}, ["Luz"]),
        ({"expert": "carlos"}, ["Ana"]),
        ({"dimension": "F", "low": 0.7}, ["Ana"]),
        ({"dimension": "F", "high": 0.6}, ["Íñigo Muñoz"]),
        ({"low": 0.8, "high": 1}, ["Íñigo Muñoz"]),
    ],
)
def test_filters(found, query, names):
    assert found(**query) == names


def test_pages_by_name_show_each_director_once_even_namesakes(browse, viewer, project):
    for number in range(120):
        project.directors.create(name="Ana", search=f"ana {number % 7}", split="train")
    seen, query = [], {}
    while page := browse(viewer).get("/p/default/directors/", query).context["page"]:
        seen += [director.pk for director in page.rows]
        if not page.next_key:
            break
        query = {"after": page.next_key}
    assert seen == list(project.directors.order_by("search", "pk").values_list("pk", flat=True))


@given(st.text("ab ñ.\n😀", max_size=40), st.text("ab ñ.\n😀", max_size=40))
def test_changes_spell_the_new_text_exactly(before, after):
    assert "".join(change.text for change in precedents.changes(before, after) if change.kind != "removed") == after


def test_near_identical_text_offers_the_earlier_one_and_what_changed(expert, colleague, add_biography):
    earlier = add_biography(LONG, name="Marta", scored={colleague: [0, 0, 0, 10, 0, 3]}).text
    add_biography("Ingeniera y fundadora de una empresa de software.", name="Marta", scored={colleague: [0] * 6})
    later = add_biography(f"{LONG} Fue ministra.", name="Marta").text
    assert precedents.earlier_wording(expert, later) == earlier
    assert [change.text for change in precedents.changes(earlier.content, later.content) if change.kind == "added"] == [
        "Fue ministra."
    ]


def test_similar_texts_share_rare_words(expert, add_biography):
    for content in ("Socio de un banco.", "Socio de un despacho de abogados.", "Socio de un club."):
        add_biography(content, scored={expert: [0] * 6})
    closest = precedents.most_similar(expert, add_biography("Fundadora de un despacho.").text)[0]
    assert "abogados" in closest.content
