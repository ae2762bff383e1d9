import pytest

from labeling import parameters


@pytest.mark.parametrize(
    ("text", "number"), [("2019", 2019), ("0", 0), ("", None), ("-1", None), ("2²", None), ("9" * 19, None)]
)
def test_number_is_whole_and_fits_the_database(text, number):
    assert parameters.number({"year": text}, "year") == number
    assert parameters.number({}, "year") is None


def test_absurd_numbers_in_an_address_are_no_server_error(api, browse, expert, add_biography):
    company, absurd = add_biography(company="Banco", year=2019).company, "9" * 5000
    assert browse(expert).get(f"/p/default/companies/{company.pk}/?year={absurd}").context["year"] == 2019
    assert browse(expert).get(f"/p/default/companies/?after={absurd}").status_code == 200
    assert api(expert).get(f"/api/v1/projects/default/biographies/{2**63}/label/").status_code == 404
