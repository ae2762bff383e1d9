from playwright.sync_api import expect


def test_estimate_follows_the_form_and_the_study_then_starts(visit, corpus, manager):
    page = visit(manager, "/p/default/studies/")
    form = page.locator("#own-study")
    expect(form.get_by_role("status")).to_contain_text("48 trainings, about")
    form.get_by_label("Model", exact=True).select_option("stacking")
    expect(form.get_by_role("status")).to_contain_text("needs at least 20")
    form.get_by_label("Model", exact=True).select_option("bert")
    form.get_by_label("Numbers of samples").fill("10")
    expect(form.get_by_role("status")).to_contain_text("12 trainings, about")
    form.get_by_role("button", name="Start").click()
    expect(page.get_by_text("0 of 12 trainings done")).to_be_visible()
