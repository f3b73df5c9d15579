"""Neo4j Browser in a real Chromium, on a managed server."""

import re
import shutil
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import sensegraph
from sensegraph import UnknownNameError
from sensegraph.graph.browser import assets, guide
from sensegraph.graph.server import startup
from tests import samples

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
in_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
ORDER = [name for parameter, names in guide.SECTIONS.values() for name in (parameter, *names) if name]
ODD = """r&d "<b>x</b>" \\u0022 one='1' $name 5% a=>b; //"""
PATIENCE = 120_000
"""How many milliseconds a page may take to show something. Only a failing test waits so long."""
expect.set_options(timeout=PATIENCE)


def load(graph, folder):
    samples.load_topics(graph, folder)
    (folder / "odd").write_text(samples.article("Odd", f'[[<i>"A"</i> & B|{ODD}]]'))
    graph.load("wikipedia", folder / "odd")
    graph.load("links", [("River 2", f"Brook {n}") for n in range(30)])


@pytest.fixture(scope="module")
def managed(new_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with sensegraph.connect(new_home()) as graph:
        try:
            load(graph, folder)
            graph.train("mpme", **samples.QUICK)
            graph.train("predictor", dim=8, workers=1)
            graph.predict("Metal 0", write=True, min_score=0, k=2)
            yield graph
        finally:
            graph.stop()


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(PATIENCE)
        yield page
        browser.close()


def connect(page, url, graph):
    assert graph.credentials().password not in url
    page.goto(url)
    page.get_by_test_id("password").fill(graph.credentials().password)
    page.get_by_test_id("connect").click()
    expect(page.get_by_test_id("password")).to_have_count(0)


def run(page, name):
    page.locator("pre.runnable > i").nth(ORDER.index(name)).click()
    frame = page.get_by_test_id("frame").first
    expect(frame).to_contain_text(
        page.locator("pre.runnable").nth(ORDER.index(name)).inner_text()[:20].strip()
    )
    return frame


def enter(page, command):
    page.get_by_test_id("activeEditor").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(command)
    page.get_by_test_id("editor-Run").click()
    frame, count = page.get_by_test_id("frame").first, command.count(":param ")
    if count > 1:
        # Browser lists the commands at once, but runs them one after another.
        expect(frame.get_by_role("listitem", name="Status: success")).to_have_count(count)
    elif count:
        expect(frame).to_contain_text(":param")
        expect(frame).to_contain_text(re.compile("See|SUCCESS"))


def captions(frame, count):
    expect(frame.locator("g.node")).to_have_count(count)
    return sorted(" ".join(text.split()) for text in frame.locator("g.node").all_text_contents())


def colours(frame):
    return sorted(each.get_attribute("fill") for each in frame.locator("g.node circle.b-outline").all())


def stop_serving(home):
    for child in psutil.Process().children():
        with suppress(psutil.Error):  # Another child may have ended.
            if str(home / "cache" / "browser") in child.cmdline():
                child.kill()


def test_the_guide_to_a_phrase_is_served_for_the_users_own_server(prepared, tmp_path):
    with sensegraph.Graph(tmp_path, prepared(samples.load_topics).credentials()) as own:
        try:
            first, second = (own.browse(phrase, open=False).commands[1] for phrase in ("Mercury", "river1"))
            for command, phrase in ((first, "mercury"), (second, "river1")):
                with urlopen(command.removeprefix(":guide ")) as served:
                    assert f"What can “{phrase}” mean?" in served.read().decode()
        finally:
            stop_serving(tmp_path)


@pytest.mark.slow
@in_chromium
def test_every_query_of_the_guide_is_one_click_away(managed, page):
    hosts, sent = set(), []
    page.on("requestfinished", lambda request: hosts.add(urlsplit(request.url).hostname))
    page.on("requestfailed", lambda request: sent.append((urlsplit(request.url).hostname, request.failure)))
    connect(page, managed.browse("Mercury", open=False).url, managed)
    expect(page.locator("pre.runnable")).to_have_count(len(ORDER))
    expect(page.get_by_test_id("activeEditor")).to_contain_text('"mercury"')

    frame = run(page, "senses_picture")
    assert captions(frame, 3) == ["Metal 0", "Planet 0", "mercury"]
    assert frame.locator("g.relationship").all_text_contents() == ["50%", "50%"]
    assert colours(frame) == ["#F79767", "#FFD86E", "#FFD86E"]
    expect(frame.get_by_text("Overview")).to_have_count(0)
    expect(page.get_by_test_id("frame").filter(has_text=":style")).to_have_count(0)

    for name, shown in {
        "senses": "50%",
        "sense_words": "planet4",
        "sense_entities": "Metal 3",
        "sense_sentences": "«Mercury»",
        "related": "Metal 3",
        "nearest": "Metal 3",
        "neighbours": "is a",
        "phrases": "50%",
        "predicted_for": "Metal 0 — ",
        "predicted": "Metal 0 — ",
        "unlikely": "→",
        "rules": "←",
        "paths": "No path",
        "search": "mercury",
        "ambiguous": "Metal 0 50%",
    }.items():
        expect(run(page, name).locator("table")).to_contain_text(shown)
    assert hosts - {None} == {"127.0.0.1"}
    assert {failure for host, failure in sent if host != "127.0.0.1"} <= {"csp"}


@pytest.mark.slow
@in_chromium
def test_a_name_is_set_once_and_pictures_stay_readable(managed, page):
    url = managed.browse("Mercury", open=False).url
    managed.browse("river1", open=False)
    connect(page, url, managed)
    expect(page.locator("h3").first).to_have_text("What can “mercury” mean?")
    enter(page, ':param name => "venus "')
    frame = run(page, "neighbours_picture")
    # Venus is captioned with its title, and the entities that have none with their names.
    assert {"Planet 1", "/m/0planet", "Obscure rock"} <= set(captions(frame, 1 + 7 + 2 + 1))

    frame.get_by_test_id("cypherFrameSidebarTable").click()
    expect(frame.locator("table")).to_be_visible()
    enter(page, ':param other => "/m/0planet"')
    frame = run(page, "paths_picture")
    assert len(captions(frame, 4)) == 4 and colours(frame) == ["#8FD0F0", "#8FD0F0", "#C9CCD3", "#FFD86E"]
    expect(frame.locator("g.node").first).to_be_visible()
    expect(run(page, "senses").locator("table")).to_contain_text("Planet 0")


@pytest.mark.slow
@in_chromium
def test_a_double_click_draws_the_strongest_dozen(managed, page):
    connect(page, managed.browse(open=False).url, managed)
    enter(page, 'MATCH (e:Entity {title: "River 2"}) RETURN e')
    (frame := page.get_by_test_id("frame").first).locator("g.node").dblclick()
    assert {f"River {n}" for n in range(8)} <= set(captions(frame, 1 + 12))


@pytest.mark.slow
@in_chromium
def test_quotes_and_markup_stay_text(managed, page):
    connect(page, managed.browse(ODD, open=False).url, managed)
    expect(page.locator("h3").first).to_have_text(f"What can “{ODD}” mean?")
    page.get_by_test_id("editor-Run").click()
    expect(page.get_by_test_id("frame").first.locator("g.node")).to_have_count(2)
    expect(run(page, "phrases").locator("table")).to_contain_text('<i>"A"</i> & B')
    enter(page, ':param phrase => "mercury"')
    expect(run(page, "phrase")).to_contain_text("r&d")
    expect(run(page, "senses").locator("table")).to_contain_text('<i>"A"</i> & B')
    with pytest.raises(UnknownNameError, match="mercury"):
        managed.browse("mercuri", open=False)


@pytest.mark.slow
@in_chromium
def test_on_the_users_own_server_the_printed_commands_set_up_an_untrained_graph(new_home, page, tmp_path):
    """The server has Neo4j's own Browser and settings."""
    plain = tmp_path / "neo4j.conf"
    plain.write_text(startup.CONFIGURATION.read_text().partition("browser.remote")[0])
    page.route(
        lambda url: urlsplit(url).hostname not in ("127.0.0.1", "localhost"), lambda route: route.abort()
    )
    with sensegraph.connect(new_home()) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr(startup, "CONFIGURATION", plain)
        patch.setattr(assets, "adapt", lambda _: None)
        try:
            server.start()
            login = server.credentials()
            with sensegraph.connect(tmp_path, uri=login.bolt, password=login.password) as own:
                load(own, tmp_path)
                ready = own.browse(ODD, open=False)
                assert own.browse(ODD, open=False) == ready
            connect(page, ready.url, server)
            for command in ready.commands:
                enter(page, command)
            expect(run(page, "senses").locator("table")).to_contain_text('<i>"A"</i> & B')
            expect(run(page, "senses_picture").locator("g.relationship").first).to_have_text("100%")
            expect(run(page, "nearest").locator("table")).to_contain_text("sensegraph train")
            enter(page, 'MATCH (e:Entity {title: "River 2"}) RETURN e')
            (frame := page.get_by_test_id("frame").first).locator("g.node").dblclick()
            expect(frame.locator("g.node")).not_to_have_count(1)
            assert frame.locator("g.node").count() <= 1 + 12
        finally:
            stop_serving(tmp_path)
            server.stop()
