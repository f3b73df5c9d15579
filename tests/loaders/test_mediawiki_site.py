import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.loaders.mediawiki_site import Site, site_of


@pytest.mark.parametrize(
    ("language", "target"),
    [
        ("zh", "分類:河流"),
        ("zh", "分类:河流"),
        ("zh", "檔案:河"),
        ("ja", "カテゴリ:川"),
        ("ja", "画像:川"),
        ("ru", "К:Реки"),
        ("ru", "изображение : Река"),
        ("de", "Bild:Fluss"),
        ("nb", "Kategori:Elver"),
        ("yue", "分類:河"),
        ("tr", "image:Irmak"),
        ("tr", "KATEGORİ:Irmaklar"),
        ("tr", "it:Fiume"),
    ],
)
def test_a_file_category_or_language_link_is_hidden_under_any_alias(language, target):
    assert site_of("", language).link(target) == (None, False)
    assert site_of("", language).link(f":{target}") == (None, True)


@pytest.mark.parametrize(
    ("language", "target"),
    [
        ("ru", "ВП:Правила"),
        ("ru", "Ш:Река"),
        ("de", "Benutzerin:Ada"),
        ("en", "MOS:DASH"),
        ("en", "gutenberg:1342"),
        ("en", "OEIS:A000045"),
        ("en", "scores:Category:Bach"),
        ("en", "OrthodoxWiki:Icon"),
        ("en", "wikt: river"),
        ("en", "https://de.wikipedia.org/wiki/Fluss"),
        ("tr", "imdbtitle:0111161"),
    ],
)
def test_a_link_to_another_namespace_or_site_is_only_text(language, target):
    assert site_of("", language).link(target) == (None, True)


@pytest.mark.parametrize(
    "title",
    [
        "Star Trek: Voyager",
        "2001: A Space Odyssey",
        "Re:Zero",
        "UTC−06:00",
        "Nostalgia: A History",
        "WikiLeaks: Inside the War on Secrecy",
        "Bild: Eine Zeitung",
        "К:Реки",
    ],
)
def test_a_title_with_a_colon_is_an_article(title):
    assert site_of("enwiki", "en").link(title) == Site().link(title) == (title, True)


def test_a_wikis_own_prefix_leads_to_its_own_article():
    assert site_of("enwiki", "en").link("en:river") == ("River", True)
    assert site_of("enwiki", "en").link("en:Help:Links") == (None, True)
    assert site_of("simplewiki", "en").link("en:River") == (None, False)


@pytest.mark.parametrize("language", ["tr", "az", "kaa", "gag"])
def test_the_capital_of_i_keeps_its_dot_in_turkish_and_its_like(language):
    titles = map(site_of("", language).title, ["ilçe", "ırmak", "Irmak", "_%69l"])
    assert list(titles) == ["İlçe", "Irmak", "Irmak", "İl"]


@given(st.sampled_from(["", "en", "tr", "zh"]), st.text("iıİIae n:_/#К", max_size=8))
def test_a_links_title_is_already_in_its_normal_form(language, target):
    site = site_of("", language)
    title = site.article_title(target)
    assert title is None or site.title(title) == title


@given(
    st.text("Ii1a ,.'()-_:#%&/", min_size=1, max_size=8) | st.sampled_from(["A" * 1000, "A" * 1001, "A.jpg"]),
    st.sampled_from([("enwiki", "en"), ("trwiki", "tr"), ("enwiktionary", "en")]),
)
def test_an_underscore_at_the_end_of_a_target_changes_nothing(target, wiki):
    """With the underscore, no target takes the short way for plain titles."""
    site = site_of(*wiki)
    assert site.link(f"I{target}") == site.link(f"I{target}_")
    assert site.link(target) == site.link(f"{target}_")
