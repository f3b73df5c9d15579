"""How much memory and disk an MPME job needs. The constants are measured or counted, and rounded up."""

from collections.abc import Mapping

from sensegraph.core.memory import Footprint
from sensegraph.embeddings.mpme.settings import RARE_LINKS, MpmeSettings
from sensegraph.embeddings.partitioning.forwarding_buffer import LOOKAHEAD
from sensegraph.embeddings.warm_start import ROTATION_BYTES

PROCESS = 400 << 20
"""Python with its libraries and the compiled kernels, and the chunks that it works on."""
PYTORCH = 500 << 20
"""What PyTorch adds, which only a job in memory imports."""
ENTITY, ENTITY_WITH_LIVE_RUN = 100, 170
"""An entity's place in the arrays and the indexes of ids."""
WORD, ARTICLE, REDIRECT = 200, 200, 120
"""The same for a word with a vector, which stands for a few rarer ones too, and for the others."""
LINK_IN_MEMORY, LINK_ON_DISK = 150, 110
TEXT_ON_DISK = 200
"""The shards' bytes for each link, which comes with about 30 words of text."""
FORWARDED_ROW = 30
"""What the buffer for the text notes about each row, in order to look ahead."""
SHARD_ROWS = 60_000
"""The rows that two shards of text may need, however little room the cap leaves."""
TOKENS_IN_AN_ARTICLE = 3000
"""The graph does not count tokens, so each article is taken to be a long one."""

TOKENIZING = 400 << 20
"""What it takes to build a full segment of the token cache."""
MENTION, MENTION_IN_THE_TRIE, MOST_IN_THE_TRIE = 130, 300, 2_000_000
"""What it takes to count a mention's phrase."""
LINKER, LINKER_FOR_A_LINK, LARGEST_LINKER = 100 << 20, 1000, 1400 << 20
"""What it takes to train the linking ranker, which follows a run on text."""


def footprint(counts: Mapping[str, int], settings: MpmeSettings, has_live_run: bool) -> Footprint:
    """Returns what the whole job needs. The steps before and after training do not hold the tables."""
    needs = of_training(counts, settings, has_live_run)
    if not (tokens := _tokens(counts)):
        return needs
    steps = (
        min(TOKENIZING, (64 << 20) + 30 * tokens),
        counts["mentions"] * MENTION + min(counts["mentions"], MOST_IN_THE_TRIE) * MENTION_IN_THE_TRIE,
        min(LINKER + counts["links"] * LINKER_FOR_A_LINK, LARGEST_LINKER),
    )
    resident = needs.resident + max(steps)
    # In memory, the state and the live run's are still there during those steps.
    after = resident + PYTORCH + (1 + has_live_run) * needs.tables // 2
    return needs._replace(in_memory=max(needs.in_memory, after), resident=resident)


def of_training(counts: Mapping[str, int], settings: MpmeSettings, has_live_run: bool) -> Footprint:
    """Returns what the trainer needs. Until it has counted the `words`, they are estimated by Heaps' law."""
    row, tokens = 4 * settings.dim, _tokens(counts)
    words = max(counts["words"], int(10 * tokens**0.55 * (5 / settings.min_count) ** 0.7))
    entities = min(counts["entities"], 2 * counts["links"] // settings.min_links)
    senses = min(counts["senses"], counts["entities"])
    tables = (2 * entities + 2 * words + senses) * row
    resident = PROCESS + counts["entities"] * (ENTITY_WITH_LIVE_RUN if has_live_run else ENTITY)
    resident += words * WORD + counts.get("redirects", 0) * REDIRECT + min(SHARD_ROWS, 2 * words) * row
    resident += (words + senses + min(senses, entities)) * FORWARDED_ROW * bool(tokens)
    resident += has_live_run * settings.dim**2 * ROTATION_BYTES
    # One article in twenty is folded in.
    resident += counts["articles"] * (ARTICLE + row // 20)
    # The tables are followed by the state, which is half their size, as the live run's is.
    copies = (3 + has_live_run) * tables // 2
    # Rare entities get a second vector. It is made once the tables are freed, so only the live run's counts.
    copies += has_live_run * entities * row // 2 * (settings.min_links <= RARE_LINKS)
    logs = LOOKAHEAD * (2 * words + senses + entities) * row * bool(tokens)
    return Footprint(
        in_memory=resident + PYTORCH + copies + counts["links"] * LINK_IN_MEMORY,
        resident=resident,
        tables=tables,
        disk=copies + logs + counts["links"] * (LINK_ON_DISK + TEXT_ON_DISK * bool(tokens)),
        advice="load the links alone with --links-only" if tokens else "load fewer links",
    )


def _tokens(counts: Mapping[str, int]) -> int:
    """Articles that have links and yet no mentions were loaded without their text."""
    return counts["articles"] * TOKENS_IN_AN_ARTICLE if counts["mentions"] or not counts["links"] else 0
