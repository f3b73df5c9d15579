"""The spaCy component, in real pipelines."""

import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

import sensegraph
from tests import samples

PLANET, METAL = samples.mid("Planet", 0), samples.mid("Metal", 0)
TEXTS = {
    "The telescope shows Mercury in orbit with a comet.": PLANET,
    "The furnace gives Mercury from ore and oxide.": METAL,
}
TEXT = "😀 In 1610, Planet2 met Zorp and Planet3."


def train(graph, _):
    graph.train("mpme", **samples.QUICK)


@pytest.fixture
def trained(prepared, own_server_environment, monkeypatch):
    for name in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD"):
        monkeypatch.setenv(name, own_server_environment[name])
    return prepared(samples.load_topics, train)


@pytest.fixture
def pipeline(trained, request):
    """Makes a pipeline that ends in the linker. A ruler before it finds the texts in `labels`, if given."""

    def pipeline(labels=None, **config):
        nlp = spacy.blank("en")
        if labels:
            patterns = [{"pattern": text, "label": label, "id": "rule"} for text, label in labels.items()]
            nlp.add_pipe("entity_ruler").add_patterns(patterns)
        request.addfinalizer(nlp.add_pipe("sensegraph_linker", config=config).graph.close)
        return nlp

    return pipeline


def linked(doc):
    return [(each.text, each.label_, each.kb_id_) for each in doc.ents]


def test_without_a_recogniser_it_finds_the_mentions_that_link_does(pipeline, trained):
    doc = pipeline()(TEXT)
    assert linked(doc) == [(f"Planet{n}", "ENTITY", samples.mid("Planet", n)) for n in (2, 3)]
    assert [each._.sensegraph for each in doc.ents] == list(map(vars, trained.link(TEXT)))


def test_after_a_recogniser_it_links_that_ones_entities_and_keeps_their_labels(pipeline):
    doc = pipeline({"1610": "DATE", "Planet2": "LOC", "Zorp": "PERSON"})(TEXT)
    assert linked(doc) == [
        ("1610", "DATE", ""),
        ("Planet2", "LOC", samples.mid("Planet", 2)),
        ("Zorp", "PERSON", "NIL"),
    ]
    assert [each._.sensegraph and each._.sensegraph["title"] for each in doc.ents] == [None, "Planet 2", None]
    assert {each.id_ for each in doc.ents} == {"rule"}


def test_an_article_and_a_possessive_do_not_hide_a_name(pipeline):
    doc = pipeline({"the Planet2": "LOC", "Planet3's": "LOC", "The": "LOC"})(
        "The moon of the Planet2 is Planet3's."
    )
    assert [each._.sensegraph["text"] for each in doc.ents[1:]] == ["Planet2", "Planet3"]
    assert [each.kb_id_ for each in doc.ents] == ["NIL", samples.mid("Planet", 2), samples.mid("Planet", 3)]


def test_it_follows_a_statistical_recogniser(pipeline):
    spacy.util.fix_random_seed(0)
    nlp = pipeline()
    nlp.add_pipe("ner", first=True)
    spans = {text: [(at := text.index("Mercury"), at + 7, "THING")] for text in TEXTS}
    examples = [Example.from_dict(nlp.make_doc(text), {"entities": spans[text]}) for text in TEXTS]
    nlp.initialize(lambda: examples)
    for _ in range(30):
        nlp.update(examples)
    assert list(map(linked, nlp.pipe(TEXTS))) == [[("Mercury", "THING", id)] for id in TEXTS.values()]


@pytest.mark.parametrize(
    ("labels", "detect", "found"),
    [
        ({"Absent": "LOC"}, None, []),
        (None, False, []),
        ({"Planet2 met": "LOC"}, True, [("Planet2 met", "LOC"), ("Planet3", "ENTITY")]),
    ],
)
def test_detect_says_whether_it_adds_entities(pipeline, labels, detect, found):
    assert [each[:2] for each in linked(pipeline(labels, detect=detect)(TEXT))] == found


@pytest.mark.parametrize(("overwrite", "id"), [(True, samples.mid("Planet", 2)), (False, "Q313")])
def test_overwrite_says_whether_an_earlier_id_is_replaced(pipeline, overwrite, id):
    nlp = pipeline(overwrite=overwrite)
    doc = nlp.make_doc("Planet2 shines.")
    doc.ents = [doc.char_span(0, 7, "LOC", kb_id="Q313")]
    assert linked(nlp(doc)) == [("Planet2", "LOC", id)]


def test_odd_documents_pass_through(pipeline):
    nlp = pipeline()
    long = nlp.make_doc("orbit " * 300)
    long.ents = [long.char_span(0, len(long.text) - 1, "LOC")]
    docs = nlp.pipe(["", " \n", long, "Planet2+Planet3 shine"])
    assert [[each.kb_id_ == "NIL" for each in doc.ents] for doc in docs] == [[], [], [True], [False]]


def test_the_links_survive_a_docbin(pipeline):
    nlp = pipeline()
    stored = DocBin(docs=[doc := nlp(TEXT)], store_user_data=True).to_bytes()
    [read] = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert linked(read) == linked(doc) and read.ents[0]._.sensegraph["title"] == "Planet 2"


def test_several_processes_link_as_one_does(pipeline):
    nlp, texts = pipeline(), [*TEXTS] * 4
    expected = [linked(nlp(text)) for text in texts]
    assert [each[0][2] for each in expected] == [*TEXTS.values()] * 4
    assert list(map(linked, nlp.pipe(texts, n_process=2, batch_size=2))) == expected


def test_a_saved_pipeline_holds_no_password_and_loads_without_an_import(pipeline, trained, tmp_path):
    nlp, login = pipeline(uri=trained.credentials().bolt, min_score=0.2), trained.credentials()
    nlp(TEXT)
    nlp.to_disk(tmp_path)
    saved = [pickle.dumps(nlp), *(each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())]
    assert not any(login.password.encode() in each for each in saved)
    script = f"import spacy; print(spacy.load({str(tmp_path)!r})({TEXT!r}).ents[0].kb_id_)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == samples.mid(
        "Planet", 2
    )


def test_a_bad_setting_is_refused_when_the_component_is_added(pipeline):
    with pytest.raises(sensegraph.UsageError, match="no method"):
        pipeline(method="guess")
    with pytest.raises(sensegraph.ServerError, match="Leave the login out"):
        pipeline(uri="bolt://neo4j:secret@127.0.0.1")
    with pytest.raises((ValueError, TypeError), match="password"):
        pipeline(password="secret")
