"""A loopback site, and a fake network on which nothing else can be reached, whatever the guard does."""

import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio

from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.tools.dispatch import call_tool

PUBLIC, PUBLIC_V6 = "93.184.216.34", "2606:2800:220:1::1"  # never dialled: the fake network stands in for them


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        with suppress(OSError):
            self.server.routes.get(self.path, lambda handler: handler.answer(b"", status=404))(self)

    do_CONNECT = do_GET  # noqa: N815

    def answer(self, body, media_type="text/html", status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": media_type, "Content-Length": len(body), **(headers or {})}.items():
            if value != "":
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Answers as docs.example, on any port."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests, self.dialled = {}, [], []
        self.names = {"docs.example": [PUBLIC], "localhost": ["127.0.0.1"]}
        self.reachable = {PUBLIC, "127.0.0.1"}
        self.closing = threading.Event()
        self.configure()

    def server_bind(self):
        self.socket.bind(self.server_address)  # the base class would look its own name up
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, *_):
        pass

    def configure(self, **settings):
        self.runtime = Runtime({"store": "memory", **settings})
        self.context = self.runtime.context()

    def page(self, path, body, media_type="text/html", **options):
        data = body.encode() if isinstance(body, str) else body
        self.routes[path] = lambda handler: handler.answer(data, media_type, **options)
        return f"http://docs.example{path}"

    def redirect(self, path, target, **headers):
        return self.page(path, "", status=302, headers={"Location": target, **headers})

    def fetch(self, url="", **arguments):
        return call_tool(self.runtime, self.context, "web_fetch", {"url": url, **arguments})

    def retrieve(self, token, **arguments):
        return self.context.engine.retrieve(token, **arguments).text


@contextmanager
def serving(monkeypatch):
    site = Site()
    real_connect_tcp, real_connect = anyio.connect_tcp, socket.socket.connect

    def getaddrinfo(host, port, *_, **__):
        found = site.names.get(host.decode() if isinstance(host, bytes) else host)
        if not found:
            raise socket.gaierror("no such name")
        return [(0, socket.SOCK_STREAM, 0, "", (each, port)) for each in (found() if callable(found) else found)]

    async def connect_tcp(remote_host, remote_port, **_):
        site.dialled.append((remote_host, remote_port))
        if remote_host not in site.reachable:
            raise ConnectionRefusedError("unreachable")
        return await real_connect_tcp("127.0.0.1", site.server_port)

    def connect(sock, address):
        assert address[0] in ("127.0.0.1", "::1"), "a connection went round the fake network"
        return real_connect(sock, address)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(anyio, "connect_tcp", connect_tcp)
    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setenv("no_proxy", "unused.example")  # with any variable set, the system's own proxy is not consulted
    thread = threading.Thread(target=site.serve_forever, args=(0.005,))
    thread.start()
    try:
        yield site
    finally:
        site.closing.set()
        site.shutdown()
        site.server_close()
        thread.join()
