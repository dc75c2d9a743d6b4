import re
import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from snoot.records.errors import SnootError
from snoot.web.network import listen


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "LOCALHOST:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "dogs.example"}, 403),
        ({"Host": "localhost.dogs.example:8000"}, 403),
        ({"Origin": "https://dogs.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
    ],
)
def test_only_this_computers_names_and_pages_are_served(server, photos, headers, status):
    assert server.client.get("/", headers=headers).status_code == status
    assert server.identify(photos["neither"], headers=headers).status_code == status


def test_the_default_is_loopback_without_a_token(server):
    assert re.search(r"at http://127\.0\.0\.1:\d+/ ", server.printed)
    with (listener := listen("127.0.0.1", 0)).socket as opened:
        assert opened.getsockname()[0] == "127.0.0.1"
    assert listener.access.token is None
    assert not listener.network_links


def test_a_network_needs_the_printed_token(serve, page, photos):
    with serve("--network", "--fast") as server:
        [token] = set(re.findall(r"token=([\w-]{16,})", server.printed))
        assert "▀" in server.printed or "No address on a network" in server.printed
        for address in ("/", "/api/health", "/openapi.json", "/?token=wröng"):
            assert server.client.get(address).status_code == 401
        bearer = {"Authorization": f"Bearer {token}"}
        assert server.identify(photos["dog"]).status_code == 401
        assert server.identify(photos["dog"], headers=bearer).status_code == 200
        assert server.client.get("/", headers=bearer | {"Host": "dogs.example"}).status_code == 403
        for link in re.findall(r"http://\S+", server.printed):
            named = bearer | {"Host": urlsplit(link).netloc}
            assert server.client.get("/", headers=named).status_code == 200

        page.goto(server.url)
        expect(page.get_by_text("needs its token")).to_be_visible()
        page.goto(f"{server.url}/?token={token}")
        assert token not in page.url
        page.set_input_files("#choose", photos["dog"])
        expect(page.locator("#tally")).to_have_text("1 photo · 1 dog")


def test_a_weak_token_and_a_host_name_are_refused():
    with pytest.raises(SnootError, match="16 or more"):
        listen("127.0.0.1", 0, "rex")
    with pytest.raises(SnootError, match="IP address"):
        listen("my-laptop", 0)


def test_a_busy_port_is_explained(run_snoot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_snoot("serve", "--port", taken.getsockname()[1], status=2)
    assert "choose another --port" in done.stderr
