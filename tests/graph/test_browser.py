"""Neo4j Browser in a real Chromium, on a managed server."""

import shutil
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import sensegraph
from sensegraph import UnknownNameError
from sensegraph.graph.browser import guide
from sensegraph.graph.server import startup
from tests import samples

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
in_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
ORDER = [name for names in guide.SECTIONS.values() for name in names]
ODD = """r&d "<b>x</b>" \\u0022 one='1' $name 5%"""
PATIENCE = 120_000
"""How many milliseconds a page may take to show something. Only a failing test waits so long."""
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def managed(new_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with sensegraph.connect(new_home()) as graph:
        try:
            samples.load_topics(graph, folder)
            (folder / "odd").write_text(samples.article("Odd", f'[[<i>"A"</i> & B|{ODD}]]'))
            graph.load("wikipedia", folder / "odd")
            graph.train("mpme", **samples.QUICK)
            yield graph
        finally:
            graph.stop()


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1500, "height": 1000})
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


def stop_serving(home):
    for child in psutil.Process().children():
        with suppress(psutil.Error):  # Another child may have ended.
            if str(home / "cache" / "browser") in child.cmdline():
                child.kill()


def test_the_guide_to_a_phrase_is_served_for_the_users_own_server(prepared, tmp_path):
    with sensegraph.Graph(tmp_path, prepared(samples.load_topics).credentials()) as own:
        try:
            _style, command = own.browse("Mercury", open=False).commands
            with urlopen(command.removeprefix(":guide ")) as served:
                assert "What can “mercury” mean?" in served.read().decode()
        finally:
            stop_serving(tmp_path)


@pytest.mark.slow
@in_chromium
def test_every_ready_query_is_one_click_away(managed, page):
    hosts, sent = set(), []
    page.on("requestfinished", lambda request: hosts.add(urlsplit(request.url).hostname))
    page.on("requestfailed", lambda request: sent.append((urlsplit(request.url).hostname, request.failure)))
    connect(page, managed.browse("Mercury", open=False).url, managed)
    expect(page.locator("pre.runnable")).to_have_count(len(ORDER))
    expect(page.get_by_test_id("activeEditor")).to_contain_text('"mercury"')

    frame = run(page, "senses_picture")
    expect(frame.locator("g.node")).to_have_count(3)
    assert sorted(frame.locator("g.node").all_text_contents()) == [" Metal 0", " Planet 0", " mercury (2)"]
    assert frame.locator("g.relationship").all_text_contents() == ["50%", "50%"]
    colours = [each.get_attribute("fill") for each in frame.locator("g.node circle.b-outline").all()]
    assert sorted(colours) == ["#F79767", "#FFD86E", "#FFD86E"]

    for name, shown in {
        "senses": "Planet 0",
        "sense_words": "planet4",
        "sense_entities": "Metal 3",
        "sense_sentences": "«Mercury»",
        "phrases": "50%",
        "search": "mercury",
        "ambiguous": "Metal 0 50%",
    }.items():
        expect(run(page, name).locator("table")).to_contain_text(shown)
    expect(run(page, "neighbourhood").locator("g.node")).to_have_count(1 + 7 + 2)
    expect(run(page, "paths")).to_contain_text("no changes, no records")
    assert hosts - {None} == {"127.0.0.1"}
    assert {failure for host, failure in sent if host != "127.0.0.1"} <= {"csp"}


@pytest.mark.slow
@in_chromium
def test_quotes_and_markup_stay_text(managed, page):
    connect(page, managed.browse(ODD, open=False).url, managed)
    expect(page.locator("h3").first).to_have_text(f"What can “{ODD}” mean?")
    page.get_by_test_id("editor-Run").click()
    expect(page.get_by_test_id("frame").first.locator("g.node")).to_have_count(2)
    expect(run(page, "phrases").locator("table")).to_contain_text('<i>"A"</i> & B')
    expect(run(page, "paths")).not_to_contain_text("ERROR")
    with pytest.raises(UnknownNameError, match="mercury"):
        managed.browse("mercuri", open=False)


@pytest.mark.slow
@in_chromium
def test_on_the_users_own_server_two_commands_load_the_style_and_the_guide(managed, page, tmp_path):
    """The server is restarted with Neo4j's own Browser settings."""
    plain = tmp_path / "neo4j.conf"
    plain.write_text(startup.CONFIGURATION.read_text().partition("browser.remote")[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(startup, "CONFIGURATION", plain)
        managed.stop()
        managed.start()
    page.route(
        lambda url: urlsplit(url).hostname not in ("127.0.0.1", "localhost"), lambda route: route.abort()
    )
    login = managed.credentials()
    with sensegraph.connect(tmp_path, uri=login.bolt, password=login.password) as own:
        try:
            ready = own.browse(open=False)
            assert own.browse(open=False) == ready
            connect(page, ready.url, managed)
            for command in ready.commands:
                page.get_by_test_id("activeEditor").click()
                page.keyboard.insert_text(command)
                page.get_by_test_id("editor-Run").click()
            expect(run(page, "senses_picture").locator("g.relationship").first).to_have_text("50%")
        finally:
            stop_serving(tmp_path)
            managed.stop()  # The next test that needs it starts it with our settings again.
