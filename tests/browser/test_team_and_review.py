from playwright.sync_api import expect

from augmentation import batches
from augmentation.models import Sample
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
