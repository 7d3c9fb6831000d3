import os
import socket
import subprocess
import sys

import httpx
import pytest

from fewface.errors import UnavailableError
from fewface.web import accounts, create_app

NOBODY = 65534
# Its imports come first, since the account that it then takes may not be able to read them.
ASK_AS = """
import encodings.idna, http.client, os, sys
os.setuid(int(sys.argv[1]))
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[2]))
connection.request("DELETE", "/api/person?name=Subject+1")
print(connection.getresponse().status)
"""

on_linux = pytest.mark.skipif(not accounts.tells_accounts(), reason="only Linux tells accounts")


@on_linux
def test_another_account_cannot_change_the_gallery(enrolled, server, gallery):
    if os.geteuid() != accounts.ROOT:
        pytest.skip("only root can act as another account")

    def remove_as(account):
        command = [sys.executable, "-c", ASK_AS, str(account), str(httpx.URL(server.url).port)]
        return int(subprocess.check_output(command))

    assert remove_as(NOBODY) == 403
    assert gallery.person("Subject 1").photos == 3
    assert remove_as(accounts.ROOT) == 204


@on_linux
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6])
def test_only_an_open_connection_has_an_account(family):
    host = accounts.LOOPBACK if family == socket.AF_INET else "::1"
    try:
        listener = socket.create_server((host, 0), family=family)
    except OSError:
        pytest.skip(f"this machine has no {host}")
    with listener, socket.create_connection(listener.getsockname()[:2]) as client:
        ends = client.getsockname()[:2], client.getpeername()[:2]
        assert accounts.is_own_account(*ends)
        assert not accounts.is_own_account(ends[1], (host, 1))
        client.close()
        assert not accounts.is_own_account(*ends)


def test_a_system_that_cannot_tell_accounts_demands_a_token(start, gallery, monkeypatch):
    for module in ("server", "app"):
        monkeypatch.setattr(f"fewface.web.{module}.tells_accounts", lambda: False)
    server = start()
    assert server.link.endswith(f"#token={server.token}")
    assert httpx.get(f"{server.url}/api/gallery", trust_env=False).status_code == 401
    with pytest.raises(UnavailableError, match="token"):
        create_app(gallery)
