"""Small inputs whose right answers are known from how they are made."""

import json
import random
import re

TOPICS = {
    "Planet": "orbit sun moon crater telescope gravity comet axis",
    "Metal": "alloy ore furnace melting conductor mine oxide wire",
    "River": "delta flood bank basin stream valley fish boat",
}
MEMBERS = 8


def article(title, marked, **fields):
    """A line of JSON from text with `[[target|phrase]]` links in it."""
    text, anchors = "", []
    for index, part in enumerate(re.split(r"\[\[(.*?)\]\]", marked)):
        target, _, phrase = part.partition("|") if index % 2 else ("", "", part)
        if index % 2:
            anchors.append([len(text), len(text) + len(phrase or target), target])
        text += phrase or target
    return json.dumps({"title": title, "text": text, "anchors": anchors, **fields}) + "\n"


def topical_articles():
    """Each article uses its topic's words and links within its topic. Member 0 is called "mercury" in two."""
    rng = random.Random(0)
    lines = []
    for topic, words in TOPICS.items():
        for member in range(MEMBERS):
            sentences = []
            for other in [other for other in range(MEMBERS) if other != member] * 3:
                phrase = "Mercury" if other == 0 and topic != "River" else f"{topic}{other}"
                before, after = (" ".join(rng.choices(words.split(), k=6)) for _ in range(2))
                sentences.append(f"The {before} [[{topic} {other}|{phrase}]] {after}.")
            lines.append(article(f"{topic} {member}", " ".join(sentences)))
    return "".join(lines)


def mid(topic, member):
    return f"/m/0{topic.lower()}{member}"


def topical_triples():
    return "".join(
        f"{mid(topic, member)}\t/thing/{relation}\t{tail}\n"
        for topic in TOPICS
        for member in range(MEMBERS)
        for relation, tail in (
            ("is_a", f"/m/0{topic.lower()}"),
            ("studied_in", f"/m/0{topic.lower()}_science"),
        )
    )


def topical_titles():
    return "".join(
        f"{mid(topic, member)}\t{topic} {member}\n" for topic in TOPICS for member in range(MEMBERS)
    )


def load_topics(graph, folder):
    files = {
        "wikipedia": topical_articles(),
        "triples": topical_triples(),
        "titles": topical_titles(),
        "redirects": "Quicksilver\tMetal 0\n",
        "names": f"{mid('Planet', 1)}\tVenus\n{mid('River', 1)}\tTwin\n{mid('Metal', 1)}\tTwin\n",
        "links": "Planet 1\tObscure rock\n",
    }
    for kind, content in files.items():
        (folder / kind).write_text(content)
        graph.load(kind, folder / kind)


def sentence(marked):
    """A line of JSON from text with its subject and object as `[[id|phrase]]`."""
    fields = json.loads(article("", marked))
    return (
        json.dumps({"text": fields["text"], "subject": fields["anchors"][0], "object": fields["anchors"][1]})
        + "\n"
    )


def topical_sentences():
    return "".join(
        sentence(f"[[{mid(topic, member)}|{topic} {member}]] {words} [[/m/0{topic.lower()}{end}|this]].")
        for topic in TOPICS
        for member in range(MEMBERS)
        for words, end in (("is a", ""), ("is studied in", "_science"))
    )


def newcomers():
    """By kind, files that give each topic one more member, with a word of its own."""
    rng, files = random.Random(1), dict.fromkeys(("wikipedia", "triples", "titles"), "")
    for topic, words in TOPICS.items():
        new, kind = f"{topic} {MEMBERS}", f"/m/0{topic.lower()}"
        phrases = (" ".join(rng.choices(words.split(), k=6)) for _ in range(3 * MEMBERS + 3))
        text = " ".join(
            f"{topic}new {phrase} [[{topic} {n % (MEMBERS + 1)}]]" for n, phrase in enumerate(phrases)
        )
        files["wikipedia"] += article(new, text)
        files["titles"] += f"{mid(topic, MEMBERS)}\t{new}\n"
        for relation, tail in (("is_a", kind), ("studied_in", f"{kind}_science")):
            files["triples"] += f"{mid(topic, MEMBERS)}\t/thing/{relation}\t{tail}\n"
    return files


def question(marked, *answers):
    fields = json.loads(article("", marked))
    return json.dumps({"question": fields["text"], "topic": fields["anchors"][0], "answers": answers}) + "\n"


QUICK = {"dim": 24, "epochs": 30, "workers": 1, "sample": 0}
