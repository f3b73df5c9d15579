"""Gets Browser ready for a phrase: its address, its guide and any commands to run first."""

import os
import shlex
import subprocess
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

import psutil

from sensegraph.core.ports import is_listening
from sensegraph.errors import QueryError
from sensegraph.graph import lookup, schema, vector_scan
from sensegraph.graph.browser import assets, guide
from sensegraph.graph.database import Database
from sensegraph.graph.senses import senses
from sensegraph.results import Browsing
from sensegraph.text import tokenizer

FILE_SERVER = Path(__file__).with_name("file_server.py")
USUAL_PORTS = {"http": 7474, "https": 7473}
MOSTLY_TITLED = 0.99


def prepare(
    database: Database, phrase: str | None, space: str, home: Path, server_folder: Path | None
) -> Browsing:
    """Writes the guide for a phrase, and returns what the user needs to open Browser on it.

    `space` is that of the nearest entities. `server_folder` is the managed server's folder, or None on the
    user's own server.
    """
    examples = _examples(database, phrase)
    layout = guide.Layout(schema.is_lean(database), vector_scan.left_out(database), space)
    url, editor = database.credentials.browser or _own_address(database), ""
    if phrase is not None:
        # Browser decodes the argument before it splits the address, and would cut it at an ampersand.
        query = guide.query("senses_picture", layout, examples).replace("&", "\\u0026")
        editor = f"&cmd=edit&arg={quote(query, safe='')}"
    if server_folder:
        assets.adapt(server_folder)  # The server may have been started by an earlier release.
        name = guide.write(assets.our_folder(server_folder), examples, layout)
        password = f"Run `sensegraph credentials --home {shlex.quote(str(home))}`."
        return Browsing(f"{url}&guide={name}{editor}", password, [])
    # A title can be typed back, but an entity without one would have no caption.
    caption = "title" if database.value("lookup/titled_share") >= MOSTLY_TITLED else "name"
    name = guide.write(folder := home / "cache" / "browser", examples, layout._replace(caption=caption))
    # Neo4j lets Browser fetch from the name localhost unless it is told otherwise.
    served = f"http://localhost:{_serve(folder)}"
    commands = [
        f":style {served}/{guide.STYLE}",
        f":guide {served}/{name}.html",
        f":config maxNeighbours: {guide.SETTINGS['maxNeighbours']}",
        "; ".join(guide.setting(*pair) for pair in examples._asdict().items()),
    ]
    return Browsing(url + editor, "It is your server's, as in NEO4J_PASSWORD.", commands)


def show(url: str) -> None:
    """Opens the URL in a web browser, if there is a screen.

    Without one, Python would start a text browser in the terminal, where the page cannot run.
    """
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(url)


def _examples(database: Database, phrase: str | None) -> guide.Examples:
    """Chooses the guide's examples from the graph. The default phrase is the most ambiguous one."""
    if phrase is None:
        phrase = database.value("ambiguous") or database.value("lookup/any_mention")
    names = [each.title or each.id for each in senses(database, phrase)] if phrase is not None else []
    if len(names) < 2:
        names += [row["name"] for row in database.rows("lookup/examples", name=names[0] if names else None)]
    usual = guide.Examples()
    text = tokenizer.mention(phrase or usual.phrase, lookup.language(database))
    return guide.Examples(text, *[*names, *usual[1:]][:2])


def _own_address(database: Database) -> str:
    """Returns the URL of Browser on the user's own server."""
    login = database.credentials
    bolt = urlsplit(login.bolt)
    scheme = "https" if "+s" in bolt.scheme else "http"
    port = USUAL_PORTS[scheme]
    # Only an administrator may read settings.
    with suppress(QueryError):
        listening = database.value("schema/setting", name=f"server.{scheme}.listen_address")
        port = urlsplit(f"//{listening}").port or port
    host = bolt.netloc.rpartition(":")[0] if bolt.port else bolt.netloc
    arguments = f"dbms={quote(f'{bolt.scheme}://{login.username}@{bolt.netloc}', safe='')}"
    if login.database:
        arguments += f"&db={quote(login.database, safe='')}"
    return f"{scheme}://{host}:{port}/browser/?{arguments}"


def _serve(folder: Path) -> int:
    """Returns the port of a file server for this folder, and starts one if there is none.

    Like the managed server, it keeps running after this process ends.
    """
    command = [sys.executable, "-I", str(FILE_SERVER), str(folder)]
    for process in psutil.process_iter(["cmdline"]):
        if (process.info["cmdline"] or [])[-2:] == command[-2:]:
            with suppress(psutil.Error, StopIteration):
                port = next(each.laddr.port for each in process.net_connections() if each.laddr)
                if is_listening(port):  # This connection also resets its idle timeout.
                    return port
    started = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert started.stdout
    with started.stdout as printed:
        return int(printed.readline())
