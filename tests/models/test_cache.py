"""Downloads, from a mirror on loopback that serves the real weights."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from snoot.models.cache import ensure_graph, ensure_weights
from snoot.models.inventory import FOR_IDENTIFY
from snoot.models.registry import CONVNEXT

DOWNLOAD = ("models", "download", CONVNEXT.name)


@pytest.fixture(scope="module")
def weights():
    ensure_graph(CONVNEXT)
    return ensure_weights(CONVNEXT).read_bytes()


@pytest.fixture
def mirror(weights, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(206)
            self.send_header("Content-Length", str(len(weights)))
            self.end_headers()
            self.wfile.write(server.body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.body = 0, weights
        server.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "NO_PROXY": "127.0.0.1",
            "SNOOT_CACHE": tmp_path / "cache",
            "SNOOT_WEIGHTS": "",
        }
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def cached(run_snoot, env):
    listed = json.loads(run_snoot("models", "list", "--format", "json", env=env).stdout)
    return [network["name"] for network in listed if network["cached"]]


def test_two_at_once_download_once_and_a_damaged_graph_is_rebuilt_offline(run_snoot, mirror, data):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: run_snoot(*DOWNLOAD, env=mirror.env), range(2)))
    assert cached(run_snoot, mirror.env) == [CONVNEXT.name]
    (graph,) = mirror.env["SNOOT_CACHE"].rglob("*.onnx")
    with graph.open("rb+") as file:
        file.seek(10**6)
        file.write(bytes(1000))
    assert cached(run_snoot, mirror.env) == []
    assert "Pug" in run_snoot("identify", "--fast", data / "breeds/pets/pug", env=mirror.env).stdout
    assert mirror.requests == 1


@pytest.mark.parametrize(("fault", "cause"), [("cut", "could not"), ("corrupt", "checksum")])
def test_a_bad_download_leaves_nothing_broken(run_snoot, mirror, weights, fault, cause):
    mirror.body = weights[:-1000] + (bytes(1000) if fault == "corrupt" else b"")
    assert cause in run_snoot(*DOWNLOAD, env=mirror.env, status=2).stderr
    assert sum(path.stat().st_size for path in mirror.env["SNOOT_CACHE"].rglob("*.*")) == 0
    mirror.body = weights
    run_snoot(*DOWNLOAD, env=mirror.env)


def test_no_network_and_no_cache_gives_one_message(run_snoot, mirror, data):
    env = mirror.env | {"HF_HUB_OFFLINE": 1}
    done = run_snoot("identify", data / "breeds/pets/pug", env=env, status=2)
    (message,) = done.stderr.splitlines()
    assert "snoot models download" in message
    assert not done.stdout


def test_weights_can_come_from_a_folder(run_snoot, mirror, weights, tmp_path):
    folder = tmp_path / "copies" / CONVNEXT.repository
    folder.mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(weights)
    run_snoot(*DOWNLOAD, env=mirror.env | {"SNOOT_WEIGHTS": tmp_path / "copies"})
    assert (cached(run_snoot, mirror.env), mirror.requests) == ([CONVNEXT.name], 0)


def test_the_first_run_downloads_under_700_megabytes():
    assert sum(network.download_bytes for network in FOR_IDENTIFY) < 700e6


def test_identifying_imports_neither_pytorch_nor_a_network_client(data):
    for network in FOR_IDENTIFY:
        ensure_graph(network)
    script = "import snoot, sys; snoot.identify(sys.argv[1]); print(*sys.modules)"
    photo = next((data / "scenes").glob("*.webp"))
    modules = subprocess.check_output([sys.executable, "-c", script, photo], text=True).split()
    assert "onnxruntime" in modules
    assert not {"torch", "huggingface_hub"} & set(modules)
