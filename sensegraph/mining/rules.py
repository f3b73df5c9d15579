"""The paper's rules, in its order, and how many sentences each drops."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sensegraph import keys, patterns
from sensegraph.errors import InputError, UsageError
from sensegraph.graph import paths, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.writing.sentences import replace_mined
from sensegraph.loading import checked_source
from sensegraph.mining import clauses, splitting
from sensegraph.progress import counted, log
from sensegraph.records import Article, Sentence
from sensegraph.results import MiningReport

MIN_SENTENCES = 3
RULES = ("incomplete", "question", "too_long", "few_links", "no_verb", "rare_entity", "no_path")


def mine(database: Database, source: str | None, min_sentences: int | None) -> MiningReport:
    """Replaces the sentences that were mined before."""
    source = checked_source("articles" if source is None else source)
    min_sentences = MIN_SENTENCES if min_sentences is None else min_sentences
    if not isinstance(min_sentences, int) or min_sentences < 1:
        raise UsageError(f"min_sentences must be a whole number from 1 up, not {min_sentences!r}.")
    counts = streaming.counts(database)
    for kind, command in (("articles", "wikipedia"), ("facts", "triples")):
        if not counts[kind]:
            raise InputError(f"Mining needs {kind}, and the graph holds none. Run `load {command}` first.")
    dropped = dict.fromkeys(RULES, 0)
    stated = list(statements(streaming.articles(database), dropped))
    aliases = {keys.of_title(title): id for title, id in streaming.aliases(database).items()}

    def pair(sentence: Sentence) -> tuple[str, str]:
        return aliases.get(sentence.subject, sentence.subject), aliases.get(sentence.object, sentence.object)

    seen = Counter(entity for sentence in stated for entity in pair(sentence))
    common = [each for each in stated if min(seen[entity] for entity in pair(each)) >= min_sentences]
    joined = paths.shortest(database, counted("find paths", set(map(pair, common)), " pairs"), most=1)
    kept = [sentence for sentence in common if pair(sentence) in joined]
    dropped.update(rare_entity=len(stated) - len(common), no_path=len(common) - len(kept))

    added, removed = replace_mined(database, kept, source)
    if removed:
        log.info("Removed %s mined sentences that no longer pass", f"{removed:,}")
    read = len(kept) + sum(dropped.values())
    return MiningReport(read, added, read - added, 0, dropped)


def statements(articles: Iterable[Article], dropped: dict[str, int]) -> Iterator[Sentence]:
    """Applies the rules that need nothing but the text."""
    for article in articles:
        for text, anchors in splitting.sentences(article):
            last = splitting.last_mark(text)
            if last not in (".", "!"):
                dropped["question" if last == "?" else "incomplete"] += 1
            elif len(text) > patterns.MAX_LENGTH:
                dropped["too_long"] += 1
            elif len(anchors) < 2:
                dropped["few_links"] += 1
            elif found := clauses.subject_and_object(text, anchors):
                subject, object = found
                pattern = patterns.make(text, subject[:2], object[:2])
                ends = keys.of_title(subject.target), keys.of_title(object.target)
                yield Sentence(*ends, text, pattern, article.title)
            else:
                dropped["no_verb"] += 1
