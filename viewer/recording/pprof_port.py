"""Ask a Go program's net/http/pprof for profiles, at a URL or at whichever of its own ports has it."""

import base64
import http.client
import ipaddress
import selectors
from collections import Counter
from contextlib import closing
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

import psutil

from viewer.data.errors import ProfileError, UsageError

_ROOT = "/debug/pprof/"
_SIGN_OF_INDEX = b"full goroutine stack dump"
_USUAL_PORT = 6060
_INDEX_SECONDS, _PROFILE_SECONDS = 1.5, 30
_GREETING_SECONDS = 0.1
_LONGEST_GREETING = 1 << 16  # bytes
_MOST_TRIES = 3  # of a port that is silent, as one is while its program starts or waits for a processor
_LARGEST_ANSWER = 256 << 20  # bytes


class Endpoint(NamedTuple):
    """Where the index of profiles is. No proxy is used and no redirect is followed, so nothing else is contacted."""

    host: str
    port: int
    path: str = _ROOT
    is_https: bool = False
    credentials: str = ""  # user:password

    @classmethod
    def of_url(cls, url: str) -> Self:
        """Return it for a server's address, its index of profiles, or one of those profiles."""
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            port = parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError:
            parts = None
        if not (parts and parts.scheme in ("http", "https") and parts.hostname):
            raise UsageError("--url takes an address such as http://localhost:6060/debug/pprof.")
        before, pprof, _ = f"{parts.path.rstrip('/')}/".rpartition("/pprof/")
        return cls(
            host=parts.hostname,
            port=port,
            path=before + pprof if pprof else parts.path.rstrip("/") + _ROOT,
            is_https=parts.scheme == "https",
            credentials=unquote(f"{parts.username}:{parts.password or ''}") if parts.username else "",
        )

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.is_https else 'http'}://{host}:{self.port}{self.path}"

    def has_profiles(self, seconds: float = _INDEX_SECONDS, *, listens_first: bool = False) -> bool:
        """Return whether it is pprof's index. An application may answer any path with a page of its own.

        With `listens_first`, nothing is sent to a server that greets, which one of HTTP never does.
        """
        return _SIGN_OF_INDEX in self._get("", seconds, listens_first=listens_first)

    def profile(self, name: str) -> bytes:
        """Return a profile, such as `heap?gc=1`, gzipped as it comes."""
        body = self._get(name, _PROFILE_SECONDS)
        if not body.startswith(b"\x1f\x8b"):
            raise ProfileError(f"{self}{name} did not answer with a profile.")
        return body

    def _get(self, name: str, seconds: float, *, listens_first: bool = False) -> bytes:
        """Return the body of the answer, or nothing unless its status is 200. Raise `OSError` if there is none."""
        headers = {"User-Agent": "heapglass", "Connection": "close"}
        if self.credentials:
            headers["Authorization"] = f"Basic {base64.b64encode(self.credentials.encode()).decode()}"
        connection_class = http.client.HTTPSConnection if self.is_https else http.client.HTTPConnection
        try:
            with closing(connection_class(self.host, self.port, timeout=seconds)) as connection:
                if listens_first and _speaks_first(connection):
                    raise ConnectionError("it speaks another protocol than HTTP")
                connection.request("GET", self.path + name, headers=headers)
                with connection.getresponse() as response:
                    body = response.read(_LARGEST_ANSWER)
                    if response.length or response.read(1):
                        raise ConnectionError("its answer is cut off, or too long")
                    return body if response.status == http.HTTPStatus.OK else b""
        except (http.client.HTTPException, UnicodeError) as error:
            raise ConnectionError("it does not answer in HTTP") from error


def _speaks_first(connection: http.client.HTTPConnection) -> bool:
    """Connect, and return whether the server greets or hangs up before it is asked anything."""
    connection.connect()
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        if not selector.select(_GREETING_SECONDS):
            return False
    connection.sock.recv(_LONGEST_GREETING)  # Closing with it unread would reset the connection, which servers log.
    return True


class PortFinder:
    """Finds pprof among the ports of one process, and troubles the others as little as it can."""

    def __init__(self, process: psutil.Process) -> None:
        self.process = process
        self._tries = Counter[Endpoint]()
        self._found: Endpoint | None = None

    def endpoint(self) -> Endpoint | None:
        """Return the one with profiles. It is looked up each time, since another program may have taken the port."""
        own = loopback_endpoints(self.process)
        if self._found not in own:
            self._found = next(filter(self._has_profiles, own), None)
        return self._found

    def _has_profiles(self, endpoint: Endpoint) -> bool:
        if self._tries[endpoint] >= _MOST_TRIES:
            return False
        try:
            if endpoint.has_profiles(listens_first=True):
                return True
        except TimeoutError:
            self._tries[endpoint] += 1
            return False
        except OSError:
            pass
        self._tries[endpoint] = _MOST_TRIES
        return False


def loopback_endpoints(process: psutil.Process) -> list[Endpoint]:
    """Return where a process listens and the loopback interface reaches it, the likeliest to have pprof first."""
    ranked = {}
    for connection in process.net_connections("tcp"):
        if connection.status != psutil.CONN_LISTEN:
            continue
        address, port = ipaddress.ip_address(connection.laddr.ip), connection.laddr.port
        if address.is_loopback or address.is_unspecified:
            loopback = "::1" if address.version == 6 and _has_ipv6_loopback() else "127.0.0.1"
            host = str(address) if address.is_loopback else loopback
            ranked[Endpoint(host, port)] = (port != _USUAL_PORT, address.is_unspecified, port)
    return sorted(ranked, key=ranked.__getitem__)


def _has_ipv6_loopback() -> bool:
    """Return whether there is a ::1. Containers often lack it, and Go's `:8080` is then reached by IPv4 alone."""
    return any(each.address == "::1" for addresses in psutil.net_if_addrs().values() for each in addresses)
