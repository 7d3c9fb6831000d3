import asyncio
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from fewface.errors import InputError
from fewface.web import access, create_app, uploads
from fewface.web.routes import BODY_LIMITS
from fewface.web.server import token_for

TOKEN = "a-token-for-these-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
# Reserved for documentation. It is only ever a label on a request made in this process.
ELSEWHERE = "192.0.2.7"


def ask(app, method="GET", url="/api/gallery", client="127.0.0.1", **options):
    """One request, with no socket."""

    async def request():
        transport = httpx.ASGITransport(app, client=(client, 50000))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost:8000") as api:
            return await api.request(method, url, **options)

    # In a thread, since Playwright may have a loop running in this one.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, request()).result()


@pytest.fixture
def app(gallery, monkeypatch):
    """For requests with no socket, which therefore have no account."""
    monkeypatch.setattr(access, "is_own_account", lambda *_: True)
    return create_app(gallery)


def test_this_machine_is_answered_by_any_of_its_names(app):
    for host in ("localhost", "LOCALHOST:9000", "127.0.0.1:8000", "[::1]:8000"):
        own = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
        assert ask(app, headers=own).status_code == 200


def test_another_site_can_neither_read_nor_change(enrolled, app, gallery):
    for headers in [
        {"Host": "other.example"},
        {"Host": "other.example:8000", "Origin": "http://other.example:8000"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "other.example@localhost"},
        {"Host": ""},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        for method in ("GET", "DELETE", "OPTIONS"):
            answer = ask(app, method, "/api/photos/1", headers=headers)
            assert answer.status_code == 403, headers
            assert "Access-Control-Allow-Origin" not in answer.headers
    assert gallery.owner(1) == "Subject 1"


def test_a_link_on_another_site_opens_the_page_but_cannot_frame_it(app):
    answer = ask(app, url="/", headers={"Sec-Fetch-Site": "cross-site"})
    assert answer.status_code == 200
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
    assert "unsafe" not in answer.headers["Content-Security-Policy"]


def test_another_machine_is_refused_without_a_token_whatever_host_it_names(app):
    assert ask(app, client=ELSEWHERE).status_code == 403
    for claim in ({"X-Forwarded-For": "127.0.0.1:50000"}, {"Forwarded": "for=127.0.0.1"}):
        assert ask(app, headers=claim).status_code == 403


def test_a_request_of_no_known_account_is_refused(gallery):
    assert ask(create_app(gallery)).status_code == 403


def test_every_operation_demands_the_token(gallery):
    app = create_app(gallery, TOKEN)
    for route, methods in ask(app, url="/openapi.json").json()["paths"].items():
        for method in methods:
            assert ask(app, method, re.sub(r"{\w+}", "1", route)).status_code == 401
    for wrong in (b"Bearer ", b"Bearer \xff", f"Basic {TOKEN}", f"Bearer {TOKEN}x"):
        assert ask(app, headers={"Authorization": wrong}).status_code == 401
    named = BEARER | {"Host": "gallery.example"}
    assert ask(app, client=ELSEWHERE, headers=named).status_code == 200
    assert ask(app, headers=named | {"Origin": "http://other.example"}).status_code == 403


def test_any_address_but_loopback_gets_a_token(monkeypatch):
    monkeypatch.setattr("fewface.web.server.tells_accounts", lambda: True)
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    made = {token_for(host, None) for host in ("0.0.0.0", "::", "", ELSEWHERE, "gallery.example")}
    assert len(made) == 5
    assert all(token_for(ELSEWHERE, token) == token for token in made)
    for weak in ("", "secret"):
        with pytest.raises(InputError, match="16 characters"):
            token_for(ELSEWHERE, weak)


@pytest.mark.parametrize(
    ("target", "limit"),
    [("POST /api/identify", uploads.MAX_PHOTO_BYTES), ("PATCH /api/gallery", 10**6)],
)
def test_a_body_declared_too_large_is_refused_before_it_is_sent(server, target, limit):
    head = f"{target} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {limit + 1}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 30) as connection:
        connection.sendall(head.encode())
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 413")
    assert f"{limit // 10**6} MB" in json.loads(answer.partition(b"\r\n\r\n")[2])["detail"]


@pytest.mark.parametrize("kind", ["image/png", "multipart/form-data; boundary=b"])
def test_a_chunked_body_is_cut_off_at_the_limit(gallery, monkeypatch, kind):
    monkeypatch.setitem(BODY_LIMITS, "/identify", 10_000)
    app = create_app(gallery, TOKEN)
    sent = []

    async def chunks():
        yield b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n'
        for number in range(100):
            sent.append(number)
            yield bytes(1000)

    answer = ask(
        app, "POST", "/api/identify", content=chunks(), headers=BEARER | {"Content-Type": kind}
    )
    assert answer.status_code == 413
    assert len(sent) == 10
