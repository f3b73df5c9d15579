"""Mines sentences from the graph's articles by the rules of Wei et al. 2017, applied in their order.

A sentence that one of the last three rules would drop is kept if it mentions both ends of a fact. It is
then marked as distant: the lexicon learns from it, but the vectors do not.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.progress import counted, log
from sensegraph.core.records import Anchor, Article, Sentence
from sensegraph.core.spill import disk_set, temporary_database
from sensegraph.errors import InputError, UsageError
from sensegraph.graph import paths, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.writing.sentences import replace_mined
from sensegraph.ingest.extraction import clauses, sentence_splitter
from sensegraph.ingest.extraction.fact_mentions import FactMentions
from sensegraph.ingest.extraction.sentence_splitter import LinkedSentence
from sensegraph.ingest.provenance import checked_source
from sensegraph.results import MiningReport
from sensegraph.text import patterns

MIN_SENTENCES = 3
RULES = ("incomplete", "question", "too_long", "few_links", "no_verb", "rare_entity", "no_path")
_TABLES = """
CREATE TABLE stated (number, head, tail, subject, object, text, pattern, article);
CREATE TABLE of_facts (number INTEGER PRIMARY KEY, subject, object, text, pattern, article);
CREATE TABLE rare (entity PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE joined (head, tail, PRIMARY KEY (head, tail)) WITHOUT ROWID;
"""
_RARE = """INSERT INTO rare SELECT entity FROM (
  SELECT head AS entity FROM stated UNION ALL SELECT tail FROM stated
) GROUP BY entity HAVING count(*) < ?"""
_UNJOINED = "NOT EXISTS (SELECT 1 FROM joined WHERE joined.head = stated.head AND joined.tail = stated.tail)"
_KEPT = """SELECT subject, object, text, pattern, article, FALSE FROM stated UNION ALL
SELECT subject, object, text, pattern, article, TRUE FROM of_facts
WHERE number NOT IN (SELECT number FROM stated)"""
SENTENCES_AT_ONCE = 20_000


def mine(database: Database, source: str | None, min_sentences: int | None) -> MiningReport:
    """Mines the articles, replaces the sentences mined before, and reports how many each rule dropped."""
    source = checked_source("articles" if source is None else source)
    min_sentences = MIN_SENTENCES if min_sentences is None else min_sentences
    if not isinstance(min_sentences, int) or min_sentences < 1:
        raise UsageError(f"min_sentences must be a whole number from 1 up, not {min_sentences!r}.")
    counts = streaming.counts(database)
    for kind, command in (("articles", "wikipedia"), ("facts", "triples")):
        if not counts[kind]:
            raise InputError(f"Mining needs {kind}, and the graph holds none. Run `load {command}` first.")
    dropped = dict.fromkeys(RULES, 0)
    aliases = {keys.of_title(title): id for title, id in streaming.alias_pairs(database)}
    with temporary_database() as tables:
        tables.executescript(_TABLES)
        read = _collect(database, tables, aliases, dropped)
        tables.execute(_RARE, [min(min_sentences, 2 * read + 1)])  # SQLite's numbers have 64 bits.
        dropped["rare_entity"] = _drop(tables, "head IN rare OR tail IN rare")
        _find_joined(database, tables)
        dropped["no_path"] = _drop(tables, _UNJOINED)
        kept = tables.execute(_KEPT)
        added, removed = replace_mined(database, map(Sentence._make, kept), source)
    if removed:
        log.info("Removed %s mined sentences that no longer pass", f"{removed:,}")
    return MiningReport(read, added, read - added, 0, dropped)


def _collect(
    database: Database, tables: sqlite3.Connection, aliases: Mapping[str, str], dropped: dict[str, int]
) -> int:
    """Fills the tables `stated` and `of_facts` from the articles, and returns how many sentences it read."""
    fact_mentions, number = FactMentions(database, aliases), 0
    for batch in batches(candidates(streaming.articles(database), dropped), SENTENCES_AT_ONCE):
        for (title, (text, anchors)), ends in zip(
            batch, fact_mentions([each for _, each in batch]), strict=True
        ):
            if pair := clauses.subject_and_object(text, anchors):
                found = statement(title, text, *pair)
                row = number, *(aliases.get(key, key) for key in found[:2]), *found[:5]
                tables.execute("INSERT INTO stated VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
            if ends:
                tables.execute(
                    "INSERT INTO of_facts VALUES (?, ?, ?, ?, ?, ?)",
                    (number, *statement(title, text, *ends)[:5]),
                )
            if pair or ends:
                number += 1
            else:
                dropped["no_verb"] += 1
    return number + sum(dropped.values())


def _drop(tables: sqlite3.Connection, condition: str) -> int:
    """Deletes from `stated`, and returns how many of those sentences are not kept for a fact either."""
    tables.execute(f"DELETE FROM stated WHERE ({condition}) AND number IN (SELECT number FROM of_facts)")
    return tables.execute(f"DELETE FROM stated WHERE {condition}").rowcount


def _find_joined(database: Database, tables: sqlite3.Connection) -> None:
    """Fills the table `joined` with the sentences' pairs of entities that a relation path connects."""
    with disk_set() as distinct:
        distinct.update(tables.execute("SELECT head, tail FROM stated"))
        pairs = ((head, tail) for head, tail in counted("find paths", distinct, " pairs"))
        for batch in batches(pairs, paths.PAIRS_IN_A_CALL):
            tables.executemany("INSERT INTO joined VALUES (?, ?)", paths.shortest(database, batch, most=1))


def candidates(articles: Iterable[Article], dropped: dict[str, int]) -> Iterator[tuple[str, LinkedSentence]]:
    """Yields each whole statement with two links, after its article's title. `dropped` counts the rest."""
    for article in articles:
        for sentence in sentence_splitter.sentences(article):
            last = sentence_splitter.last_mark(sentence.text)
            if last not in (".", "!"):
                dropped["question" if last == "?" else "incomplete"] += 1
            elif len(sentence.text) > patterns.MAX_LENGTH:
                dropped["too_long"] += 1
            elif len(sentence.anchors) < 2:
                dropped["few_links"] += 1
            else:
                yield article.title, sentence


def statement(title: str, text: str, subject: Anchor, object: Anchor) -> Sentence:
    """Returns the record of a sentence from the article with this title."""
    pattern = patterns.make(text, (subject.start, subject.end), (object.start, object.end))
    return Sentence(keys.of_target(subject.target), keys.of_target(object.target), text, pattern, title)
