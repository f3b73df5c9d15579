"""The predictor through training, changes of the data, refreshes and rollbacks."""

import logging

import pytest

from sensegraph import Graph, InputError, NoVectorError, RejectedError, TrainingError, UsageError
from sensegraph.embeddings.fact_ranker.ranker import Ranker
from sensegraph.graph import predictions
from tests import citizens, samples
from tests.citizens import BORN, NATIONALITY, SPOUSE, UNTOLD, facts, land, missing, table

SETTINGS = {"dim": 16, "workers": 1}
NEWCOMER = [("Newcomer", "born_in", "City7"), ("Person190", NATIONALITY, land(190))]


def predicted(graph):
    rows = graph.query("MATCH (a)-[edge:PREDICTED]->(b) RETURN a.id AS a, edge.relation AS r, b.id AS b")
    return sorted(tuple(row.values()) for row in rows)


def runs_of_findings(graph):
    return graph.query("MATCH (n:Rule|UnlikelyFact) RETURN collect(DISTINCT n.run) AS runs")[0]["runs"]


def test_written_predictions_are_edges_of_their_own_and_can_be_dropped(trained):
    before = trained.status().counts
    written = trained.predict(write=True, min_score=0.2)
    assert predicted(trained) == sorted([*missing(), ("Person0", SPOUSE, "Person1")])
    assert written.edges == len(UNTOLD) + 1 == trained.predict(write=True, min_score=0.2).edges
    assert trained.status().counts == before and trained.status().behind == []
    [row] = trained.query("predicted_for", name="Person190")
    [found] = trained.predict("Person190", k=1)
    assert (row["relation"], row["tail"], row["score"]) == (
        "nationality",
        found.id,
        pytest.approx(found.score),
    )
    assert (
        row["reasons"] == list(map(str, found.reasons)) and len(trained.query("predicted")) == written.edges
    )
    assert trained.predict(drop=True).edges == 0 and predicted(trained) == []
    trained.refresh("predictor", force=True)
    assert predicted(trained) == []


def test_a_file_with_a_bad_line_writes_nothing(trained, write):
    with pytest.raises(InputError, match="Line 2"):
        trained.predict(file=write("asked", "Person190\nNobody\n"), relation="nationality", write=True)
    assert predicted(trained) == []


def test_edges_and_rules_follow_a_refresh_and_a_rollback(trained, write, caplog):
    [first] = trained.runs()
    trained.predict(write=True, min_score=0.2)
    trained.query("MATCH ({id: 'Person191'})-[edge:PREDICTED]->() SET edge.reviewed = true")
    before, edges = trained.predict("Person191"), predicted(trained)
    trained.load("triples", write("new.tsv", table(NEWCOMER)))
    assert land(190) not in [each.id for each in trained.predict("Person190", NATIONALITY)]
    assert "refresh" in caplog.text and trained.query("predicted_for", name="Person190") == []
    with pytest.raises(NoVectorError, match="refresh"):
        trained.predict("Newcomer")

    [second] = trained.refresh("predictor")
    assert second.report["gate"]["predictions"]["passed"] and runs_of_findings(trained) == [second.id]
    assert trained.predict("Newcomer", NATIONALITY)[0].id == "Land2"
    assert set(predicted(trained)) ^ set(edges) == {NEWCOMER[1], ("Newcomer", NATIONALITY, "Land2")}
    assert trained.query("MATCH (a)-[:PREDICTED {reviewed: true}]->() RETURN a.id") == [{"a.id": "Person191"}]
    assert trained.refresh("predictor") == []

    trained.rollback()
    assert trained.predict("Person191") == before and runs_of_findings(trained) == [first.id]
    assert set(edges) - set(predicted(trained)) == {NEWCOMER[1]} and set(predicted(trained)) < set(edges)


def test_a_removed_fact_is_no_reason_and_a_removed_entity_no_answer(trained, write):
    trained.predict(write=True, min_score=0.2)
    gone = [each for each in facts() if "Person193" in each or each[:2] == ("Person190", "born_in")]
    trained.remove("triples", file=write("gone.tsv", table([*gone, citizens.WRONG])))
    assert trained.query("MATCH (e:Entity {id: 'Person193'}) RETURN e") == []
    assert "Person193" not in [each.id for each in trained.predict(tail=land(193), k=200)]
    paths = [str(reason.path) for each in trained.predict("Person190", k=50) for reason in each.reasons]
    assert not [each for each in paths if each.startswith("Person190 -[born in]")]
    checked = {(each.head.id, each.relation, each.tail.id) for each in trained.check(k=1000)}
    assert checked == set(facts()) - {*gone, citizens.WRONG}


def test_removing_all_facts_leaves_nothing_behind(trained):
    trained.predict(write=True, min_score=0.2)
    trained.remove("source", "citizens")
    trained.refresh("predictor")
    assert trained.query("MATCH (n:Entity|Rule|UnlikelyFact) RETURN n") == []


def test_an_entity_that_is_merged_keeps_its_predictions(trained, write):
    trained.predict("Person190", NATIONALITY, write=True)
    titles = f"Person190\tAda\n/m/0ada\tAda\n{land(190)}\tRuritania\n/m/0land\tRuritania\n"
    trained.load("titles", write("titles.tsv", titles))
    best = trained.predict("Ada", NATIONALITY)[0]
    assert best.id == "/m/0land" and best.reasons[0].path.entities[0].id == "/m/0ada"
    trained.refresh("predictor", force=True)
    assert predicted(trained) == [("/m/0ada", NATIONALITY, "/m/0land")]


def test_edges_whose_writing_was_cut_off_are_finished_by_the_next_job(trained, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("sensegraph.graph.predictions.write_edges", interrupt)
        trained.predict("Person190", NATIONALITY, write=True)
    assert trained.refresh("predictor") == [] and predicted(trained) == [NEWCOMER[1]]


def test_the_gate_keeps_out_a_run_that_ranks_badly(trained, monkeypatch):
    def upside_down(ranker, _):
        return ranker._replace(curve=-ranker.curve)

    before = trained.predict("Person190")
    monkeypatch.setattr(Ranker, "renumbered", upside_down)
    with pytest.raises(RejectedError):
        trained.refresh("predictor", force=True)
    assert trained.predict("Person190") == before


def test_validation_facts_teach_the_ranker_and_stay_out_of_the_graph(loaded, write, caplog):
    caplog.set_level(logging.INFO, "sensegraph")
    valid = write("valid.tsv", table([*missing()[:15], ("Nobody", SPOUSE, "Person1")]))
    run = loaded.train("predictor", valid=valid, **SETTINGS)
    assert run.metrics["triples"] == len(facts()) and "Left out 1 validation" in caplog.text
    assert loaded.predict("Person180", NATIONALITY)[0].id == land(180)
    assert loaded.refresh("predictor", valid=valid) == []
    [again] = loaded.refresh("predictor", valid=write("other.tsv", table(missing())))
    assert again.metrics["held_out"] == run.metrics["held_out"] + 5


def test_a_refresh_adds_the_predictor_only_to_facts_that_nothing_was_trained_on(prepared):
    graph = prepared(citizens.load)
    graph.train("transfer", **SETTINGS)
    assert graph.refresh() == [] and [run.model for run in graph.refresh("predictor")] == ["predictor"]
    assert [run.model for run in prepared(citizens.load).refresh(**SETTINGS)] == ["transfer", "predictor"]


def test_unusable_validation_facts_are_refused(loaded, write):
    valid = write("valid.tsv", "a\tb\tc\n")
    with pytest.raises(TrainingError, match="None of the validation facts"):
        loaded.train("predictor", valid=valid)
    with pytest.raises(UsageError, match="takes no --valid"):
        loaded.train("transfer", valid=valid)
    assert loaded.runs() == []


@pytest.mark.parametrize("rows", [[("a", "r", "b")], [("a", "r", "a")], [("a", "r", "b"), ("b", "s", "c")]])
def test_the_smallest_graphs_can_be_trained_asked_and_refreshed(graph, write, rows):
    graph.load("triples", write("facts.tsv", table(rows)))
    graph.train("predictor", **SETTINGS)
    assert all(0 <= each.score <= 1 for each in [*graph.predict("a"), *graph.predict("a", "r")])
    assert len(graph.check()) == len(rows) and len(graph.refresh("predictor", force=True)) == 1


@pytest.mark.parametrize("linked", [True, False])
def test_articles_are_further_evidence(graph, write, linked):
    """Only its article tells where a person was born, by a link or by a bare name."""
    rows = [(f"wiki:Person{n}", "born_in", f"wiki:City{BORN[n]}") for n in range(citizens.TOLD)]
    rows += [(f"wiki:Person{n}", "is_a", "wiki:Human") for n in range(citizens.PEOPLE)]
    cities = [f"[[City{each}]]" if linked else f"City{each}" for each in BORN]
    articles = [samples.article(f"Person{n}", f"She grew up in {each}.") for n, each in enumerate(cities)]
    graph.load("triples", write("facts.tsv", table(rows)))
    graph.load("wikipedia", write("articles.jsonl", "".join(articles)))

    def right(**settings):
        graph.train("predictor", **SETTINGS, **settings)
        return sum(graph.predict(f"Person{n}", "born in")[0].title == f"City{BORN[n]}" for n in UNTOLD)

    assert right(articles=False) < len(UNTOLD) / 3 and right() == len(UNTOLD)
    reasons = [str(each.path) for each in graph.predict("Person190", "born in")[0].reasons]
    assert (f"Person190 -[links to]-> City{BORN[190]}" in reasons) == linked


def test_a_run_on_disk_predicts_as_well(loaded, small_chunks):
    loaded.train("predictor", partitions=2, **SETTINGS)
    assert all(loaded.predict(head, relation)[0].id == tail for head, relation, tail in missing())


def test_under_a_cap_that_is_too_low_for_it_the_other_models_are_still_trained(loaded, caplog):
    with pytest.raises(TrainingError, match="Raise --memory"):
        loaded.train("predictor", memory="420M", **SETTINGS)
    assert [run.model for run in loaded.train(memory="420M", **SETTINGS)] == ["transfer"]
    assert "Leaving out predictor" in caplog.text


def test_the_order_of_loading_does_not_matter(trained, write):
    before = trained.predict("Person190", k=50)
    trained.remove("source", "citizens")
    trained.load("triples", write("reversed.tsv", table(facts()[::-1])))
    trained.train("predictor", **SETTINGS)
    assert trained.predict("Person190", k=50) == before


def test_a_run_that_goes_live_while_another_is_opened_is_not_taken_for_it(trained, tmp_path, monkeypatch):
    status, expected = predictions.live(trained._loaded(), "predictor"), trained.predict("Person190")
    trained.train("predictor", dim=16, workers=1, seed=5)
    assert trained.predict("Person190") != expected
    monkeypatch.setattr(predictions, "live", lambda *_: status)  # As if it had been read before the training.
    with Graph(tmp_path, trained.credentials()) as reader:
        assert reader.predict("Person190") == expected
