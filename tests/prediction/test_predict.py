import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from sensegraph import InputError, NoVectorError, UnknownNameError, UsageError
from tests.citizens import BORN, NATIONALITY, SPOUSE, TOLD, UNTOLD, WRONG, facts, land, missing, table

FACTS = set(facts())


def edges(path):
    for step, (start, end) in zip(path.relations, pairwise(each.id for each in path.entities), strict=True):
        yield (end, step[1:], start) if step.startswith("^") else (start, step, end)


def test_a_missing_tail_comes_first_with_a_high_score(trained):
    for head, relation, tail in missing():
        best, *others = trained.predict(head, relation)
        assert (best.id, best.relation, best.known) == (tail, relation, False)
        assert best.score > 0.6 and all(each.score < 0.3 for each in others)


def test_a_reason_is_a_path_of_stored_facts_and_its_counts_are_exact(trained):
    [best] = trained.predict("Person190", "nationality", k=1)
    reason = best.reasons[0]
    assert reason.rule == "nationality(X, Y) ← born in(X, A), lies in(A, Y)"
    assert (reason.hits, reason.predictions, reason.confidence) == (TOLD, TOLD, TOLD / (TOLD + 5))
    assert [each.id for each in reason.path.entities] == ["Person190", f"City{BORN[190]}", land(190)]


def test_every_reason_leads_from_the_head_to_the_tail_along_stored_facts(trained):
    found = [("Person190", each.id, each) for each in trained.predict("Person190", k=50, known=True)]
    found += [(each.id, "Land2", each) for each in trained.predict(tail="Land2", k=100, known=True)]
    reasons = [(head, tail, each, reason) for head, tail, each in found for reason in each.reasons]
    assert len(reasons) > 50 and any("Land2)" in reason.rule for *_, reason in reasons)
    for head, tail, each, reason in reasons:
        assert (reason.path.entities[0].id, reason.path.entities[-1].id) == (head, tail)
        assert set(edges(reason.path)) <= FACTS - {(head, each.relation, tail)}
        assert 0 < reason.hits <= reason.predictions


def test_heads_are_ranked_and_the_relation_may_stand_first(trained):
    expected = {f"Person{n}" for n in UNTOLD if land(n) == "Land2"}
    found = trained.predict(relation=NATIONALITY, tail="Land2", k=len(expected))
    assert {each.id for each in found} == expected
    assert trained.predict("nationality", tail="Land2", k=len(expected)) == found


def test_an_entitys_likeliest_missing_fact_is_found_and_a_complete_one_has_none(trained):
    assert [(each.relation, each.id) for each in trained.predict("Person0", k=1)] == [(SPOUSE, "Person1")]
    assert [(each.relation, each.id) for each in trained.predict("Person190", k=1)] == [
        (NATIONALITY, land(190))
    ]
    assert trained.predict("Person50", min_score=0.2) == []


def test_the_relation_of_a_pair_is_found_and_an_unrelated_pair_scores_low(trained):
    best = trained.predict("Person190", tail=land(190))[0]
    assert (best.relation, best.id) == (NATIONALITY, land(190)) and best.score > 0.8
    assert trained.predict("Person50", tail="Person77", min_score=0.5) == []


def test_one_whole_fact_has_the_score_that_it_has_in_the_list(trained):
    listed = trained.predict("Person190", NATIONALITY)
    for each in listed[:2]:
        [alone] = trained.predict("Person190", NATIONALITY, tail=each.id)
        assert alone.id == each.id and alone.score == pytest.approx(each.score, abs=0.02)


def test_known_facts_are_listed_only_on_request(trained):
    assert land(5) not in [each.id for each in trained.predict("Person5", NATIONALITY, k=200)]
    assert trained.predict("Person5", NATIONALITY, tail=land(5)) == []
    first, second = trained.predict("Person5", NATIONALITY, known=True, k=2)
    assert (first.id, first.known, first.score, second.known) == (land(5), True, 1, False)


def test_threads_may_share_the_model(trained):
    heads = [f"Person{n}" for n in UNTOLD]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(trained.predict, heads)) == list(map(trained.predict, heads))


def test_a_file_is_answered_line_by_line_and_a_bad_line_has_its_error(trained, write):
    lines = [
        ("Person190", "nationality", "?"),
        ("", "spouse", "Person1"),
        ("Nobody", "spouse", ""),
        ("Person0",),
    ]
    tails, heads, unknown, anything = trained.predict(file=write("asked.tsv", table(lines)), k=1)
    assert [each.predictions[0].id for each in (tails, heads, anything)] == [land(190), "Person0", "Person1"]
    assert (unknown.line, unknown.predictions) == (3, []) and "Nobody" in unknown.error
    [line] = trained.predict(file=write("heads.txt", "Person190\n"), relation="nationality", k=1)
    assert line.predictions[0].score == pytest.approx(tails.predictions[0].score, abs=1e-4)
    with pytest.raises(InputError, match="no question"):
        trained.predict(file=write("empty.txt", "head\trelation\n"))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, UsageError, "Name a head"),
        ({"relation": "spouse"}, UsageError, "Name a head"),
        ({"head": "Person0", "k": 201}, UsageError, "k must"),
        ({"head": "Person0", "min_score": 2}, UsageError, "min_score must"),
        ({"head": ["Person0"]}, UsageError, "one name each"),
        ({"head": "Person0", "write": True, "known": True}, UsageError, "Leave out --known"),
        ({"head": "Person0", "drop": True}, UsageError, "nothing else"),
        ({"tail": "Person0", "file": "asked.tsv"}, UsageError, "go in the file"),
        ({"head": "Person0", "relation": "natonality"}, UnknownNameError, "(?s)No relation.*nationality"),
        ({"head": "Person0", "relation": "'}) DETACH DELETE n //"}, UnknownNameError, "No relation"),
        ({"head": "Nobody"}, UnknownNameError, "No entity"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(trained, arguments, error, message):
    with pytest.raises(error, match=message):
        trained.predict(**arguments)


def test_an_untrained_graph_says_what_to_run(loaded):
    for ask in (loaded.check, lambda: loaded.predict("Person0")):
        with pytest.raises(NoVectorError, match="train predictor"):
            ask()


def test_check_finds_the_wrong_fact_and_so_does_the_ready_query(trained):
    first, *others = trained.check(k=100)
    assert (first.head.id, first.relation, first.tail.id) == WRONG
    assert first.score < 0.5 < others[-1].score and len(others) == 99
    assert [row["head"] for row in trained.query("unlikely")][:3] == [
        each.head.id for each in trained.check(k=3)
    ]
    assert {each.relation for each in trained.check(relation="spouse")} == {SPOUSE}
    assert {(each.head.id, each.relation, each.tail.id) for each in trained.check("Person7")} == {
        each for each in FACTS if "Person7" in each
    }


def test_the_rules_are_nodes_that_can_be_read(trained):
    best = trained.query("rules", relation="spouse")[0]
    assert (best["rule"], best["hits"]) == ("spouse(X, Y) ← spouse(Y, X)", 198)
    texts = [row["text"] for row in trained.query("MATCH (rule:Rule) RETURN rule.text AS text")]
    assert len(texts) == trained.runs()[0].metrics["rules"]
    assert "nationality(X, Land1) ← born in(X, City1)" in texts


def test_the_commands_print_the_documented_fields(trained, run):
    [found] = json.loads(run("predict", "Person190", "nationality", "-k", 1, "--json").stdout)
    assert list(found) == ["id", "title", "mid", "name", "relation", "score", "known", "reasons"]
    assert list(found["reasons"][0]) == ["rule", "confidence", "hits", "predictions", "path"]
    printed = run("predict", "--tail", "Person1", "spouse", "-k", 1).stdout
    assert "Person0 <-[spouse]- Person1" in printed and "held in 198 of" in printed
    assert "City3" in run("check", "-k", 1).stdout


def test_evaluation_ranks_as_predict_does(trained, write):
    wrong = [("Person190", NATIONALITY, f"Land{(BORN[190] + 1) % 5}"), ("Person3", SPOUSE, "Person150")]
    tested, ranks = [*missing()[:5], *wrong], []
    true = {*missing(), *wrong}
    for head, relation, tail in tested:
        for found, own, fact in (
            (trained.predict(head, relation, k=200), tail, lambda id: (head, relation, id)),  # noqa: B023
            (trained.predict(relation=relation, tail=tail, k=200), head, lambda id: (id, relation, tail)),  # noqa: B023
        ):
            ids = [each.id for each in found if each.id == own or fact(each.id) not in true]
            ranks.append(ids.index(own) + 1 if own in ids else 200)
    metrics = trained.evaluate(
        "triples",
        write("test.tsv", table([*tested, ("Nobody", SPOUSE, "Person1")])),
        known=write("known.tsv", table(missing())),
        method="predictor",
    )
    assert metrics["mrr"] == pytest.approx(sum(1 / each for each in ranks) / len(ranks), abs=0.002)
    assert metrics["hits@1"] == ranks.count(1) / len(ranks) < 1 and metrics["coverage"] == 7 / 8
