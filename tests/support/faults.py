"""Ways for an HTTP server to go wrong, as routes for MockServer."""

import gzip
import socket
import struct

from support.mock import Reply, Request, Route, hang, to_reply

_HTML = b"<!DOCTYPE html><html><body><h1>Sign in</h1></body></html>"
_BOMB = gzip.compress(b'{"text":"' + b"0" * (80 << 20))


def faults(good: Route) -> dict[str, Route]:
    """Each fault, as it would spoil the `good` reply."""

    def body(request: Request) -> bytes:
        reply = to_reply(good, request)
        assert reply
        return reply.body

    def send_head(request: Request) -> None:
        request.connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body(request)))

    def drip(request: Request) -> None:
        send_head(request)
        for byte in body(request):
            request.connection.sendall(bytes([byte]))
            if request.closing.wait(1):
                break

    def reset(request: Request) -> None:
        send_head(request)
        request.connection.sendall(body(request)[: len(body(request)) // 2])
        request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(request.connection.detach())

    def redirect(request: Request) -> Reply:
        return Reply(b"", 307, {"Location": f"http://{request.headers['Host']}{request.target}"})

    zipped = {"Content-Encoding": "gzip"}
    return {
        "hanging": hang,
        "dripping": drip,
        "reset": reset,
        "truncated": lambda request: body(request)[: len(body(request)) // 2],
        "truncated gzip": lambda request: Reply(gzip.compress(body(request))[:-6], headers=zipped),
        "empty": b"",
        "other json": {"message": "maintenance"},
        "html 200": Reply(_HTML, headers={"Content-Type": "text/html"}),
        "html 502": Reply(_HTML, 502, {"Content-Type": "text/html"}),
        "401": Reply(b"", 401, {"WWW-Authenticate": "Basic"}),
        "redirect loop": redirect,
        "gzip bomb": Reply(_BOMB, headers=zipped),
        "endless nesting": b'{"a":' * 200_000,
    }
