"""Writes the results as Markdown: a table of each part's runs, and then the ratios of their times."""

from collections.abc import Iterator

from benchmarks.markdown_table import markdown_table
from benchmarks.peers.bench import Row

NO_LINKER = "sensegraph, no linker"
YARDSTICKS = {"refresh": "train", "start": "bare start", "asking": "bare driver"}
"""For each part without a peer, the row that its other rows are compared with."""
COLUMNS = {
    "system": "{}",
    "epochs": "{}",
    "seconds": "{:.2f}",
    **dict.fromkeys(("stream", "fit", "write", "count", "linker"), "{:.0f}"),
    "tokens_a_second": "{:,.0f}",
    **dict.fromkeys(("analogy", "kore", "kore_coverage", "mrr", "mrr_of_all"), "{:.3f}"),
    **dict.fromkeys(("gigabytes", "server_gigabytes"), "{:.1f}"),
}


def markdown(results: dict[str, list[Row]]) -> str:
    parts = [f"## {part}\n\n{_table(rows)}" for part, rows in results.items()]
    return "\n\n".join([*parts, "## ratios\n\n" + "\n".join(_ratios(results))]) + "\n"


def _table(rows: list[Row]) -> str:
    names = [name for name in COLUMNS if any(row.get(name) is not None for row in rows)]
    cells = [
        ["" if row.get(name) is None else COLUMNS[name].format(row[name]) for name in names] for row in rows
    ]
    return markdown_table([name.replace("_", " ") for name in names], cells)


def _ratios(results: dict[str, list[Row]]) -> Iterator[str]:
    seconds = {
        (part, row["system"]): row["seconds"]
        for part, rows in results.items()
        for row in sorted(rows, key=lambda row: row.get("epochs", 0))  # The longest run counts.
    }
    text, whole = ("text", "sensegraph"), ("wikipedia", "sensegraph")
    for label, theirs, ours in (
        ("preparation beside Wikipedia2Vec", ("preparation", "Wikipedia2Vec"), ("preparation", "sensegraph")),
        ("the text loss beside gensim", ("text", "gensim"), text),
        ("all threads beside one", ("text", "sensegraph, one thread"), text),
        ("`train mpme` beside Wikipedia2Vec", ("wikipedia", "Wikipedia2Vec"), whole),
        ("the same with `--no-linker`", ("wikipedia", "Wikipedia2Vec"), ("wikipedia", NO_LINKER)),
    ):
        if theirs in seconds and ours in seconds:
            yield f"- {label}: {seconds[theirs] / seconds[ours]:.2f} ×"
    for row in results.get("wikipedia", ()):
        if row["system"] == NO_LINKER:
            yield f"- descent's share of that command: {row['fit'] / row['seconds']:.0%}"
    for part, yardstick in YARDSTICKS.items():
        for row in results.get(part, ()):
            if row["system"] != yardstick:
                share = row["seconds"] / seconds[part, yardstick]
                yield f"- {row['system']}: {share:.2f} × the time of the {yardstick}"
    if rows := results.get("facts"):
        best = max((row for row in rows if row["system"] == "PyKEEN"), key=lambda row: row["mrr"])
        times = [
            row["seconds"] for row in rows if row["system"] == "sensegraph" and row["mrr"] >= best["mrr"]
        ]
        sooner = f"{best['seconds'] / min(times):.1f} × sooner" if times else "never"
        yield f"- PyKEEN's best MRR, {best['mrr']:.3f}: {sooner}"
