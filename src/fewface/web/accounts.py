"""Which account on this machine made a connection. Only Linux tells: see sock_diag(7)."""

import os
import socket
import struct
import sys
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

Address = tuple[str, int]

LOOPBACK = "127.0.0.1"
ROOT = 0
NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, TCP_LISTEN = 4, 20, 1, 10
ANY = 2**32 - 1
# Each is an nlmsghdr, then an inet_diag_req_v2 or an inet_diag_msg.
QUESTION = struct.Struct("=IHH8x BB2xI 2s2s16s16s4xII")
ANSWER = struct.Struct("=4xH10x xB62xII")


def is_own_account(client: Address, server: Address) -> bool:
    """Whether this process's account holds the `client` end; or root, who can read any file."""
    account = _account(client, server)
    return account is not None and account in (os.geteuid(), ROOT)


@cache
def tells_accounts() -> bool:
    with (
        socket.create_server((LOOPBACK, 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        return is_own_account(client.getsockname(), server.getsockname())


def _account(client: Address, server: Address) -> int | None:
    if sys.platform != "linux":
        return None
    # Some sandboxes have no such interface, and a request made within a process has no addresses.
    with (
        suppress(OSError, ValueError),
        socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel,
    ):
        kernel.send(_question(client, server))
        kind, state, account, inode = ANSWER.unpack_from(kernel.recv(4096).ljust(ANSWER.size))
        # A socket that has been closed has no inode, and is put down to root.
        if kind == SOCK_DIAG_BY_FAMILY and inode and state != TCP_LISTEN:
            return account
    return None


def _question(*ends: Address) -> bytes:
    hosts = [ip_address(host) for host, _ in ends]
    return QUESTION.pack(
        *(QUESTION.size, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST),
        *(socket.AF_INET if hosts[0].version == 4 else socket.AF_INET6, socket.IPPROTO_TCP, ANY),
        *((port or 0).to_bytes(2) for _, port in ends),
        *(host.packed for host in hosts),
        *(ANY, ANY),
    )
