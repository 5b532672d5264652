"""The search for a Go program's pprof troubles its other ports as little as it can."""

import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from viewer.recording import pprof_port
from viewer.recording.pprof_port import Endpoint, PortFinder


def serve_once(server, greeting):
    """Return what one client sends to a server that is not one of HTTP."""
    connection, _ = server.accept()
    with connection:
        connection.sendall(greeting)
        if received := connection.recv(4096):
            connection.sendall(b"-ERR unknown operation\r\n")
        return received


@pytest.mark.parametrize(("greeting", "patience", "sent"), [(b"INFO {}\r\n", 600, b""), (b"", 0, b"GET")])
def test_a_port_that_greets_gets_no_request_and_none_gets_a_second_visit(monkeypatch, greeting, patience, sent):
    monkeypatch.setattr(pprof_port, "_GREETING_SECONDS", patience)
    monkeypatch.setattr(Endpoint.has_profiles, "__defaults__", (600,))  # A busy machine must not pass for silence.
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(pprof_port, "loopback_endpoints", lambda _: [Endpoint(*server.getsockname())])
        served = pool.submit(serve_once, server, greeting)
        finder = PortFinder(psutil.Process())
        assert (finder.endpoint(), served.result()[:3]) == (None, sent)
        monkeypatch.setattr(Endpoint, "has_profiles", lambda *_, **__: pytest.fail("It was asked again."))
        assert finder.endpoint() is None
