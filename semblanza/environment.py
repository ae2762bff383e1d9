"""What the settings derive from the machine."""

import os
import secrets
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil


def stored_secret(path: Path) -> str:
    """Made on first use. Linked into place, so that processes that start together agree on one."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


def own_names() -> list[str]:
    """The names by which a browser on this machine or its network asks for it."""
    hostname = socket.gethostname().lower()
    return ["localhost", "127.0.0.1", "[::1]", hostname, f"{hostname.split('.')[0]}.local", *network_addresses()]


def network_addresses() -> list[str]:
    found = (address for addresses in psutil.net_if_addrs().values() for address in addresses)
    return [
        one.address
        for one in found
        if one.family == socket.AF_INET and not one.address.startswith(("127.", "169.254."))
    ]
