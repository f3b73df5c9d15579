import gzip
import hashlib
import http.server
import subprocess
import sys
import threading

import psutil
import pytest

from sensegraph import InputError
from sensegraph.core.records import Triple
from sensegraph.loaders import dispatch, files, parallel
from sensegraph.loaders.files import InputFile

NAMES = ["0", *(hashlib.sha256(str(number).encode()).hexdigest() for number in range(1, 2000))]
"""Long and random, so that few triples make a table that overfills a pipe even when it is compressed."""
TRIPLES = [Triple(f"h{name}", "r", f"t{name}") for name in NAMES]
TABLE = "".join("\t".join(each) + "\n" for each in TRIPLES).encode()


@pytest.fixture
def site():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = gzip.compress(TABLE) if ".gz" in self.path else TABLE
            self.send_response(404 if "missing" in self.path else 200)
            self.send_header("Content-Length", len(body) + 9 * ("short" in self.path))
            self.end_headers()
            self.wfile.write(body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_url_is_read_as_a_file_and_names_the_source(graph, site):
    assert graph.load("triples", f"{site}/a%20b.tsv.gz?token=1").added == len(TRIPLES)
    assert graph.query("MATCH ({id: 'h0'})-[f:FACT]->() RETURN f.claims AS c") == [
        {"c": ["a b.tsv.gz\th0\tt0"]}
    ]


@pytest.mark.parametrize(("name", "message"), [("missing", "404"), ("short", "past byte .*it ends there")])
def test_a_failed_download_is_named_without_its_token(site, name, message):
    with pytest.raises(InputError, match=f"/{name} cannot be read.*{message}"):
        list(dispatch.read("triples", InputFile(f"{site}/{name}?token=1")))


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_standard_input_is_read_whole(graph, own_server_environment, compress):
    command = [sys.executable, "-m", "sensegraph", "load", "triples", "-"]
    subprocess.run(command, input=compress(TABLE), env=own_server_environment, check=True)
    assert graph.status().counts["facts"] == len(TRIPLES)


def test_all_cores_give_the_records_in_order_and_a_bad_line_its_number(write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_LENGTH", 5000)
    path, skipped = write("table", TABLE + b"one\tshort\n"), []
    assert list(dispatch.read("triples", InputFile(path, skipped.append))) == TRIPLES
    assert [f"line {len(TRIPLES) + 1}: " in str(error) for error in skipped] == [True]


def test_workers_do_not_run_the_users_script_again_or_outlive_it(write):
    script = write(
        "script.py",
        f"""import sys
from {parallel.__name__} import parallel_map
print("once", flush=True)
results = parallel_map(abs, iter(range(100)))
print(sum(next(results) for _ in range(50)), flush=True)
sys.stdin.read()
""",
    )
    with psutil.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert [process.stdout.readline(), process.stdout.readline()] == [b"once\n", b"1225\n"]
        process.kill()
        assert process.stdout.read() == b""  # It ends when the last worker does.
