"""Plots each system's quality against its time.

python plot.py RESULTS.json OUT.png
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

PANELS = (
    ("text", "analogy", "The text loss alone", "analogy accuracy"),
    ("wikipedia", "analogy", "Whole command: words", "analogy accuracy"),
    ("wikipedia", "kore", "Whole command: entities", "KORE, Spearman"),
    ("facts", "mrr", "Whole command: facts", "filtered MRR"),
)
COLOURS = {"sensegraph": "C0", "gensim": "C1", "Wikipedia2Vec": "C2", "PyKEEN": "C3"}

results = json.loads(Path(sys.argv[1]).read_text())
panels = [panel for panel in PANELS if panel[0] in results]
if not panels:
    sys.exit()
figure = Figure((3.2 * len(panels), 3), layout="constrained")
for axes, (part, score, title, label) in zip(
    figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
):
    for system, colour in COLOURS.items():
        if points := sorted((row["seconds"], row[score]) for row in results[part] if row["system"] == system):
            axes.plot(*zip(*points, strict=True), "o-", color=colour, label=system)
    axes.set(title=title, xlabel="seconds", ylabel=label, xlim=(0, None))
    axes.legend(loc="best", fontsize="small")
figure.savefig(sys.argv[2], dpi=90)
