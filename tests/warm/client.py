"""Has the server run its arguments, and ends as that process does. It imports only what is quick to import."""

import _socket
import marshal
import os
import sys

STANDARD_STREAMS = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))

connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
connection.connect(f"{sys.argv[0]}.socket")
request = sys.argv[1:], os.getcwd(), dict(os.environ), os.umask(0o22)  # noqa: PTH109
connection.sendmsg([marshal.dumps(request)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, STANDARD_STREAMS)])
status = marshal.loads(connection.recv(100))
if status is None:
    os.umask(request[-1])
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
if status < 0:
    os.kill(os.getpid(), -status)
os._exit(status)
