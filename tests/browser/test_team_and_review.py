from playwright.sync_api import expect

from augmentation import batches
from augmentation.models import Sample
from labeling import flags
from labeling.models import Membership


def press_and_submit(page, *keys):
    page.wait_for_load_state()
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def test_approve_correct_reject_and_undo_by_keyboard(visit, corpus, manager, expert, work):
    batches.start(manager, "ca", 4, seed=0)
    work()
    page = visit(expert, "/p/default/review/")
    expect(page.get_by_text("The paper's Eq. 3 would give")).to_be_visible()
    press_and_submit(page, "y", "y", "Enter")
    press_and_submit(page, "y", "n", "ArrowDown", "4", "Enter")
    press_and_submit(page, "n", "y", "2", "Enter")
    press_and_submit(page, "y", "y", "Enter")
    expect(page.get_by_text("No sample is waiting")).to_be_visible()
    press_and_submit(page, "u")
    press_and_submit(page, "y", "n", "r", "4", "Enter")
    assert list(
        Sample.objects.order_by("touched_at").values_list("status", "coherent", "scores_fit", "corrections", "reason")
    ) == [
        ("approved", True, True, None, ""),
        ("approved", True, False, [None, 4, None, None, None, None], ""),
        ("rejected", False, True, None, "repeats"),
        ("rejected", True, False, None, "scores"),
    ]


def test_a_long_sample_s_scores_are_on_view_beside_the_questions(visit, manager, add_biography, work):
    for name in ("Abogada", "Notario"):
        add_biography(f"{name}.\n" * 40, scored={manager: [0, 0, 0, 5, 0, 0]})
    batches.start(manager, "ca", 1, seed=0)
    work()
    expect(visit(manager, "/p/default/review/").locator("#verdict").get_by_text("0.75", exact=True)).to_be_in_viewport()


def test_flag_says_whose_biography_it_is(visit, manager, expert, add_biography):
    flags.raise_flag(expert, add_biography(name="Marta Ibáñez", year=2019).text_id, "wrong-text", "De otra persona")
    page = visit(manager, "/p/default/flags/")
    expect(page.get_by_role("link", name="Marta Ibáñez · 2019")).to_be_visible()
    page.get_by_role("button", name="Clear the flag").click()
    expect(page.get_by_text("Nothing is flagged")).to_be_visible()


def test_invited_colleague_joins_and_a_disagreement_is_settled(
    visit, new_page, manager, expert, colleague, add_biography
):
    text = add_biography(scored={expert: [9, 0, 0, 0, 0, 0], colleague: [2, 0, 0, 0, 0, 0]}).text
    page = visit(manager, "/p/default/people/")
    page.get_by_role("button", name="Make a link").click()
    guest = new_page()
    guest.goto(page.locator("#secret").input_value())
    for field, value in (
        ("username", "nuria"),
        ("password1", "un-caballo-correcto"),
        ("password2", "un-caballo-correcto"),
    ):
        guest.locator(f"[name={field}]").fill(value)
    guest.keyboard.press("Enter")
    expect(guest.get_by_text("Every biography is scored")).to_be_visible()
    assert Membership.objects.get(user__username="nuria").role == "expert"

    page.get_by_role("link", name="Disagreements").click()
    page.get_by_label("Financial").select_option("7")
    page.get_by_role("button", name="Settle").click()
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    text.refresh_from_db()
    assert text.final == [0.7, 0, 0, 0, 0, 0]


def test_manager_overrules_a_label_that_nobody_disputes(visit, manager, expert, add_biography):
    biography = add_biography(scored={expert: [9, 2, 0, 0, 0, 0]})
    address = f"/p/default/biographies/{biography.pk}/"
    expect(visit(expert, address).get_by_text("Set the final score")).to_have_count(0)
    page = visit(manager, address)
    page.get_by_text("Set the final score").click()
    page.get_by_label("Financial").select_option("1")
    page.get_by_role("button", name="Settle").click()
    expect(page.get_by_text("Ruling by maria")).to_be_visible()
    biography.text.refresh_from_db()
    assert biography.text.final == [0.1, 0.2, 0, 0, 0, 0]
