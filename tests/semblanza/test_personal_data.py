from django.apps import apps

from augmentation.models import Sample
from labeling.models import Biography, Label
from modeling.ml.fast import cache
from tests.addresses import address


def tables_that_mention(word):
    return {model.__name__ for model in apps.get_models() if word in str(list(model._base_manager.values()))}


def test_director_s_data_is_given_whole_and_then_erased_everywhere(
    furnished, project, api, manager, expert, add_biography, settings
):
    client, url = api(manager), address("api-personal-data", furnished)
    own = Biography.objects.get(pk=furnished["biography"])
    shared = add_biography("Abogado.", name=own.director.name, scored={expert: [0] * 6})
    add_biography("Abogado.", name="Otra persona")
    Sample.objects.filter(pk=furnished["sample"]).update(second=own.text)
    given = client.get(url).json()
    assert [len(given[part]) for part in ("biographies", "labels")] == [3, 3]
    assert given["explanations"]
    assert given["samples"]
    assert given["paraphrases"]
    assert tables_that_mention("socia de un despacho") >= {"Text", "FrozenTable", "Answer"}
    cache.write(settings.CACHE_DIR, {b"key": b"states"})

    assert client.delete(url).status_code == 204
    assert not tables_that_mention("socia de un despacho")
    assert not Sample.objects.filter(pk=furnished["sample"]).exists()
    assert not cache.read(settings.CACHE_DIR, [b"key"])
    assert Label.objects.filter(text=shared.text).exists(), "a text that someone else also has is theirs too"
    assert project.releases.get().erased_rows > 0


def test_name_that_was_merged_away_is_erased_too(furnished, project, api, manager, corpus):
    absorbed = corpus[2].director.name
    assert "Merge" in tables_that_mention(f"{absorbed}'")
    api(manager).delete(address("api-personal-data", {"director": corpus[1].director_id}))
    assert not tables_that_mention(f"{absorbed}'") | tables_that_mention(f"{corpus[1].director.name}'")
