"""What a plain word finds, and in what order."""

import pytest

from indexer.search.syntax import quote, tag_query


def test_user_tags_rank_above_machine_tags_and_those_follow_confidence(shelf):
    shelf.add("likely", machine={"cat": 0.7})
    shelf.add("certain", machine={"cat": 1.0})
    shelf.add("tagged", "cat")
    shelf.add("doubtful", machine={"cat": 0.4})
    shelf.publish()
    results = shelf.searcher.search("cat")
    assert shelf.names(results.ids) == ["tagged", "certain", "likely"]
    assert results.scores[0] == 1 > results.scores[1]
    assert results.tags == (shelf.tag("cat"),)


def test_moving_the_cut_needs_no_publish(shelf):
    shelf.add("one", machine={"cat": 0.4})
    shelf.publish()
    assert shelf.find("cat") == []
    shelf.storage.settings.cut = 0.3
    assert shelf.find("cat") == ["one"]
    assert shelf.find("cat", min_confidence=0.6) == []


@pytest.mark.parametrize(
    "tag",
    ["it", "can", "猫", "c++", "^_^", "-_-", "OR", 'say "hi"', "a:b", "5*", "***", "(x)", "C:\\a"],
)
def test_any_tag_is_findable(shelf, tag):
    shelf.add("one", tag)
    shelf.add("two", "c", "5", "x y")
    shelf.publish()
    assert shelf.find(quote(tag)) == shelf.find(tag_query((tag,))) == ["one"]


@pytest.mark.parametrize(
    ("tag", "typed"),
    [
        ("Café", "CAFE"),
        ("cafe", "cafe\u0301"),
        ("Straße", "strasse"),
        ("Tromsø", "tromso"),
        ("black-and-white", "black and white"),
        ("golden retriever", "Golden Retrievers"),
        ("golden retriever", '"golden retriever"'),
        ("golden retriever", "“golden retriever”"),
        ("golden retriever", "retriever"),
        ("Paris (France)", "paris france"),
        *[
            pair[::order]
            for order in (1, -1)
            for pair in [
                ("tiger", "tigers"),
                ("baby", "babies"),
                ("cookie", "cookies"),
                ("beach", "beaches"),
                ("horse", "horses"),
                ("fox", "foxes"),
                ("volcano", "volcanoes"),
                ("leaf", "leaves"),
                ("child", "children"),
                ("Kiwi", "Kiwis"),
                ("lens", "lenses"),
                ("labradoodle", "labradoodles"),
            ]
        ],
    ],
)
def test_spelling_does_not_matter(shelf, tag, typed):
    shelf.add("one", tag)
    shelf.add("two", "other")
    assert shelf.find(typed) == ["one"]


@pytest.mark.parametrize(
    ("tag", "typed"), [("university", "universe"), ("news", "new"), ("c++", "c"), ("がき", "かき")]
)
def test_different_words_stay_apart(shelf, tag, typed):
    shelf.add("one", tag)
    assert shelf.find(typed) == []


@pytest.mark.parametrize(
    "names",
    [
        ("Andrea", "Andreas"),
        ("andrea", "andreas"),
        ("Marie", "Mary"),
        ("july", "Julie"),
        ("Luca", "Lucas"),
        ("France", "Frances"),
        ("Mull", "Müll"),
    ],
)
@pytest.mark.parametrize("parent", ["", "Mine|"])
def test_tags_that_are_not_singular_and_plural_stay_apart(shelf, names, parent):
    for number, name in enumerate(names):
        shelf.add(f"n{number}", parent + name)
    for number, name in enumerate(names):
        for form in ("{}", "tag:{}", "user:{}"):
            assert shelf.find(form.format(name)) == [f"n{number}"]


def test_a_name_does_not_find_a_longer_name_in_tags_or_text(shelf):
    shelf.add("one", "Andreas", "Mary", caption="Andreas and Mary in July")
    for name in ("Andrea", "user:andrea", "Marie", "Julie"):
        assert shelf.find(name) == []


def test_a_persons_name_has_no_plural(shelf):
    shelf.add("aunt", "Rose")
    shelf.add("garden", "roses")
    shelf.storage.tags.mark_people([([], ["Rose"])])
    assert (shelf.find("rose"), shelf.find("roses")) == (["aunt"], ["garden"])


def test_a_tag_ranks_before_its_twins_and_before_text(shelf):
    shelf.add("flower show")
    shelf.add("machine twin", machine={"flowers": 0.99})
    shelf.add("machine", machine={"flower": 0.6})
    shelf.add("user twin", "flowers")
    shelf.add("user", "flower")
    found = shelf.find("flower")
    assert found[:3] == ["user", "user twin", "machine"]
    assert set(found) == set(shelf.find("flowers")) == set(shelf.ids)


def test_a_hot_dog_is_not_a_dog(shelf):
    shelf.add("pet", "dog")
    shelf.add("lunch", "hot dog")
    assert shelf.find("dog") == ["pet"]
    assert shelf.find("hot dog") == ["lunch"]


def test_an_unquoted_tag_of_several_words_is_one_term(shelf):
    shelf.add("one", "golden retriever")
    shelf.add("two", "cat", "golden")
    shelf.add("three", "beach", "golden retriever")
    assert shelf.find("golden retriever OR cat") == ["one", "two", "three"]
    assert shelf.find("NOT golden retriever") == ["two"]
    assert shelf.find("user:golden retriever beach") == ["three"]
    assert shelf.find("a golden retriever on the beach") == ["three"]


def test_a_parent_finds_its_children_and_namesakes_can_be_told_apart(shelf):
    shelf.add("aunt", "People|Rose")
    shelf.add("bloom", machine={"Flowers|Rose": 0.8})
    assert shelf.find("rose") == ["aunt", "bloom"]
    assert shelf.find("flowers") == shelf.find("tag:Flowers|Rose") == ["bloom"]
    shelf.reject("bloom", "People|Rose")
    assert shelf.find("rose") == ["aunt", "bloom"]


def test_a_renamed_or_merged_tag_is_found_by_both_names(shelf):
    shelf.add("one", "kitty")
    shelf.add("two", machine={"puss": 0.9})
    shelf.publish()
    shelf.storage.vocabulary.rename(shelf.tag("kitty"), ("Pets", "cat"))
    shelf.storage.vocabulary.merge({shelf.tag("puss"): shelf.tag("Pets|cat")})
    for name in ("cat", "pets", "kitty", "puss"):
        assert shelf.find(name) == ["one", "two"]


def test_text_and_names_match_but_not_the_folders_above_the_library(shelf):
    shelf.add("Iceland 2019/IMG_0042", title="Geysers at dawn", place="Höfn, Austurland")
    shelf.add("home/b", caption="At dawn, a geyser. 東京の猫", rating=3)
    shelf.publish()
    for text in ("iceland", "IMG_0042", "0042", "hofn", '"geyser at dawn"', "ice*", "text:iceland"):
        assert shelf.find(text) == ["Iceland 2019/IMG_0042"]
    assert shelf.find("猫") == shelf.find("東京") == ["home/b"]
    assert len(shelf.find("dawn geyser")) == len(shelf.find("album")) == 2
    assert shelf.find(quote(shelf.folder.parent.name)) == shelf.find("京東") == []


def test_a_parent_folders_name_is_found_for_as_long_as_it_is_followed(shelf):
    shelf.add("a")
    shelf.publish()
    parent, storage = shelf.folder.parent, shelf.storage
    assert shelf.find(quote(parent.name)) == []
    storage.folders.add(parent)
    assert shelf.find(quote(parent.name)) == ["a"]
    shelf.publish()
    storage.remove_folder(storage.folders.find(parent).id)
    assert (shelf.find(quote(parent.name)), shelf.find("album")) == ([], ["a"])


def test_min_confidence_0_ranks_every_photo_by_live_scores(shelf):
    for name in ("new", "faint", "fainter"):
        shelf.add(name)
    shelf.add("stored", machine={"cat": 0.3})
    shelf.add("tagged", "cat")
    shelf.doubts["cat"] = {"fainter": 1e-9, "faint": 2e-9, "stored": 0.3}
    assert shelf.find("cat", min_confidence=0) == ["tagged", "stored", "faint", "fainter", "new"]
    results = shelf.searcher.search("cat", min_confidence=0)
    live = [results.unstored_confidences(shelf.ids[name]) for name in ("tagged", "stored", "faint")]
    assert live == [[], [], [pytest.approx(2e-9)]]
    assert shelf.find("cat", min_confidence=0.2) == ["tagged", "stored"]
    assert shelf.find("-cat", min_confidence=0) == ["new", "faint", "fainter", "stored"]


def test_the_tail_puts_the_clearest_of_the_owners_photos_first(shelf):
    shelf.add("mistagged", "cat")
    shelf.add("clear", "cat")
    shelf.doubts["cat"] = {"mistagged": 0.99991, "clear": 0.99999}
    results = shelf.searcher.search("cat", min_confidence=0)
    assert (shelf.names(results.ids), results.scores.tolist()) == (["clear", "mistagged"], [1, 1])


def test_the_tail_orders_the_owners_photos_of_all_spellings_together(shelf):
    shelf.add("mistagged", "cat")
    shelf.add("clear", "cats")
    shelf.doubts = {"cat": {"mistagged": 0.99991}, "cats": {"clear": 0.99999}}
    assert shelf.find("cat", min_confidence=0) == ["clear", "mistagged"]


def test_less_certain_steps_down_to_nothing(shelf):
    shelf.add("one", "cat")
    steps = [None]
    while (step := shelf.searcher.search("cat", min_confidence=steps[-1]).less_certain) is not None:
        steps.append(step)
    assert steps[1:] == [0.25, 0.1, 0.02, 0]
    assert shelf.searcher.search("user:cat rating:3").less_certain is None


def test_a_rejected_tag_never_matches(shelf):
    shelf.add("tagged", "Pets|cat")
    shelf.add("my cat", machine={"Pets|cat": 0.9, "cats": 0.9})
    shelf.add("stone", machine={"Pets|cat": 0.9})
    shelf.doubts["Pets|cat"] = {"my cat": 0.4, "stone": 0.4}
    shelf.publish()
    edit = shelf.reject("my cat", "Pets|cat")
    shelf.reject("stone", "Pets")
    assert shelf.find("cat") == shelf.find("cat", min_confidence=0) == ["tagged"]
    shelf.storage.history.undo(edit)
    assert shelf.find("cat") == ["tagged", "my cat"]


def test_without_the_embedding_the_results_say_so(shelf):
    shelf.add("one", "cat")
    results = shelf.searcher.search("red barn OR cat")
    assert (results.total, results.by_appearance) == (1, ())
    assert results.without_appearance == ("red barn",)


@pytest.mark.parametrize(
    ("text", "described"),
    [
        ("rusty tractor", ("rusty tractor",)),
        ("the tractor in a muddy field", ("tractor in a muddy field",)),
        ("tractor field", ()),
        ("sleeping cat in a basket", ("sleeping cat in a basket",)),
        ("a geyser in 2019 with steam", ("geyser with steam",)),
        ("-rusty old tractor", ("rusty", "old tractor")),
    ],
)
def test_the_words_that_are_not_names_or_dates_make_one_phrase(shelf, text, described):
    shelf.storage.tags.ensure([("tractor",), ("field",)], user_defined=False)
    shelf.add("one", "cat", machine={"tractor": 0.6, "field": 0.6})
    assert shelf.searcher.search(text).without_appearance == described


def test_results_split_by_source_and_a_tag_has_its_surest_photos(shelf):
    shelf.add("likely", machine={"cat": 0.7})
    shelf.add("sure", machine={"cat": 0.9})
    shelf.add("tagged", "cat")
    sources = shelf.searcher.facets(shelf.searcher.search("cat"))["sources"]
    assert [(facet.count, shelf.find(facet.query)) for facet in sources] == [
        (1, ["tagged"]),
        (2, ["sure", "likely"]),
    ]
    assert shelf.names(shelf.searcher.surest([shelf.tag("cat")], 2)[0]) == ["tagged", "sure"]


@pytest.mark.parametrize("tag", ["山の上", "目的地", "にわとり", "写真", "東京 の 猫"])
def test_a_tag_with_a_particle_in_it_is_one_term(shelf, tag):
    shelf.add("one", tag)
    shelf.add("two", "山", "上", "猫")
    assert shelf.find(quote(tag)) == shelf.find(f"tag:{tag}") == ["one"]
