import pytest
from playwright.sync_api import expect

from labeling import labels, projects
from labeling.models import Flag, Label, Prediction, Skip

DESK = "/p/default/score/"
LONG = "Abogada del Estado en excedencia. Socia de un despacho de Madrid desde 1998 y profesora de Derecho."


@pytest.fixture
def texts(add_biography):
    return [add_biography() for _ in range(5)]


class Desk:
    def __init__(self, page):
        self.page = page
        self.ready()

    def ready(self):
        expect(self.page.locator("#desk[data-card]")).to_have_attribute("aria-busy", "false")

    @property
    def card(self):
        return self.page.locator("#desk").get_attribute("data-card")

    @property
    def values(self):
        return self.page.locator(".slider .value").all_inner_texts()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def move_on(self, *keys):
        before = self.card
        self.press(*keys)
        expect(self.page.locator("#desk")).not_to_have_attribute("data-card", before)
        self.ready()

    def shows(self, notice):
        expect(self.page.locator(f"[data-notice={notice}]")).to_be_visible()
        self.ready()


@pytest.fixture
def desk(visit, expert, texts):
    return Desk(visit(expert, DESK))


def saved():
    return list(Label.objects.order_by("pk").values_list("tenths", flat=True))


def test_seven_keys_score_a_biography_and_unset_is_not_zero(desk):
    assert desk.values == ["unset"] * 6
    desk.press("3", "Enter")
    desk.shows("incomplete")
    desk.move_on("0", "x", "9", "1", "0", "Enter")
    desk.move_on("5", "ArrowUp", "ArrowRight", "ArrowDown", "2", "Backspace", "z", "Enter")
    assert saved() == [[3, 0, 10, 9, 1, 0], [6, 0, 0, 0, 0, 0]]


def test_one_click_or_tap_chooses_zero(visit, expert, texts):
    page = visit(expert, DESK, has_touch=True, viewport={"width": 390, "height": 800})
    desk = Desk(page)
    page.locator("#slider-0").click(position={"x": 8, "y": 12})
    page.locator("#slider-1").tap(position={"x": 8, "y": 12})
    page.locator("#slider-2").tap()
    page.get_by_text("Legal", exact=True).first.tap()
    page.get_by_text("Political", exact=True).first.click()
    assert desk.values == ["0.0", "0.0", "0.5", "unset", "unset", "unset"]


def test_suggestion_fills_the_unset_sliders(visit, expert, project, add_biography):
    project.active_version = 1
    project.save()
    project.runs.create(number=1, options={"model": "fast", "quick": True})
    for _ in range(2):
        Prediction.objects.create(text=add_biography().text, version=1, scores=[0.04, 0.26, 0.5, 0.97, 0, 0])
    Desk(visit(expert, DESK)).move_on("7", "a", "Enter")
    assert (saved(), Label.objects.get().assisted) == ([[7, 3, 5, 10, 0, 0]], True)


def test_draft_survives_a_reload_a_lost_network_and_a_lost_sign_in(desk):
    desk.press("4", "z")
    desk.page.reload()
    desk.ready()
    desk.page.context.set_offline(True)
    desk.press("Enter")
    desk.shows("offline")
    desk.page.context.set_offline(False)
    cookies = desk.page.context.cookies()
    desk.page.context.clear_cookies(name="sessionid")
    desk.press("Enter")
    desk.shows("signed-out")
    desk.page.context.add_cookies(cookies)
    assert not saved()
    desk.move_on("Enter")
    assert saved() == [[4, 0, 0, 0, 0, 0]]


def test_second_tab_cannot_silently_overwrite_the_first(desk, visit, expert):
    other = Desk(visit(expert, DESK))
    desk.move_on("1", "z", "Enter")
    other.press("2", "z", "Enter")
    other.shows("conflict")
    assert saved() == [[1, 0, 0, 0, 0, 0]]
    other.page.get_by_role("button", name="Replace them").click()
    expect(other.page.locator("[data-notice=conflict]")).to_be_hidden()
    assert saved() == [[2, 0, 0, 0, 0, 0]]


def test_going_back_revises_and_an_earlier_revision_can_be_restored(desk):
    desk.move_on("1", "z", "Enter")
    waiting = desk.card
    desk.move_on("b")
    assert desk.values[0] == "0.1"
    desk.move_on("8", "Enter")
    assert desk.card == waiting
    desk.move_on("b")
    desk.press("h")
    desk.page.get_by_role("button", name="Restore").click()
    desk.move_on("Enter")
    assert (saved(), Label.objects.get().revision) == ([[1, 0, 0, 0, 0, 0]], 3)


def test_skip_flag_and_help_by_keyboard_to_the_end_of_the_queue(desk):
    desk.press("?")
    expect(desk.page.get_by_role("dialog", name="Keys")).to_be_visible()
    desk.press("Escape")
    desk.move_on("s")
    desk.press("f", "ArrowDown", "Tab")
    desk.page.keyboard.type("Es de 2 personas")
    desk.move_on("Enter")
    desk.move_on("z", "Enter")
    desk.move_on("z", "Enter")
    desk.press("z", "Enter")
    expect(desk.page.get_by_role("button", name="Score the 1 that you skipped")).to_be_visible()
    assert (Skip.objects.count(), len(saved())) == (1, 3)
    assert Flag.objects.values_list("reason", "note").get() == ("wrong-text", "Es de 2 personas")


def test_near_identical_text_offers_the_earlier_scores_in_spanish(visit, expert, colleague, add_biography):
    add_biography(LONG, name="Marta", scored={colleague: [0, 0, 0, 10, 0, 3]})
    add_biography(f"{LONG} Fue ministra.", name="Marta")
    desk = Desk(visit(expert, DESK, locale="es-ES"))
    expect(desk.page.locator("#earlier ins")).to_have_text("Fue ministra.")
    desk.press("e")
    assert desk.values == ["0,0", "0,0", "0,0", "1,0", "0,0", "0,3"]
    desk.press("m")
    expect(desk.page.locator("#side")).to_contain_text(LONG)


def test_long_text_says_that_it_goes_on_and_the_page_does_not_scroll(visit, expert, add_biography):
    add_biography("Una línea de la biografía.\n" * 40)
    desk = Desk(visit(expert, DESK))
    expect(desk.page.locator(".no-forces")).to_be_visible()
    expect(desk.page.locator("#more")).to_be_visible()
    assert desk.page.evaluate("document.documentElement.scrollHeight") <= 768
    desk.press(" ")
    expect(desk.page.locator("#more")).to_be_hidden()


def test_correction_from_a_director_s_page_returns_there(visit, expert, add_biography):
    biography = add_biography(scored={expert: [1] * 6})
    page = visit(expert, f"/p/default/directors/{biography.director_id}/")
    page.get_by_role("link", name="Score or correct").click()
    Desk(page).press("9", "Enter")
    page.wait_for_url("**/directors/*/")
    assert [row.tenths[0] for row in labels.history(biography.text_id, expert.user)] == [9, 1]


def test_similar_biographies_open_at_the_most_similar(visit, expert, colleague, add_biography):
    for number in range(4):
        add_biography(f"Abogada {number}.\n" * 30, scored={colleague: [0] * 6})
    add_biography(LONG)
    desk = Desk(visit(expert, DESK))
    desk.press("m")
    expect(desk.page.locator("#side-title")).to_be_in_viewport()


def test_with_twelve_dimensions_the_focused_slider_and_the_notices_stay_on_view(visit, expert, manager, texts):
    rows = [{"key": f"D{number}", "name": f"Dimension {number}", "guideline": LONG} for number in range(12)]
    projects.update(manager, rows)
    desk = Desk(visit(expert, DESK, viewport={"width": 1366, "height": 620}))
    desk.press("Enter")
    expect(desk.page.locator("[data-notice=incomplete]")).to_be_in_viewport(ratio=1)
    desk.press(*"12345678901")
    slider, footer = (desk.page.locator(part).bounding_box() for part in (".slider.current", ".scoring > footer"))
    assert slider["y"] + slider["height"] <= footer["y"]
    desk.move_on("2", "Enter")
    expect(desk.page.locator("#slider-0")).to_be_in_viewport(ratio=1)


def test_no_dialog_of_the_desk_has_a_serious_finding(desk, serious_findings):
    desk.move_on("1", "z", "Enter")
    desk.move_on("b")
    for key in "?fmh":
        desk.press(key)
        expect(desk.page.get_by_role("dialog")).to_be_visible()
        assert not serious_findings(desk.page)
        desk.press("Escape")
        desk.ready()
