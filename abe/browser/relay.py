"""A loopback relay through which the browser sees a service container as `localhost`.

Chromium opens `app` over HTTPS only, and gives no other plain-HTTP name a secure context. Mapping `localhost` to the
service is not enough: the app may insist on its own name in `Host`, or put that name in links and redirects.
"""

import asyncio
import re
import zlib
from contextlib import suppress

import h11

from abe.browser.rewriting import Swap, SwapStream

_CHUNK = 64 * 1024
_TEXT = re.compile(rb"text/|javascript|json|xml", re.IGNORECASE)
_REFUSED = (403, 421)


class _Peer:
    """One side of a relayed exchange."""

    def __init__(self, role: type[h11.CLIENT | h11.SERVER], reader: asyncio.StreamReader, writer: asyncio.StreamWriter):
        self.http = h11.Connection(role, max_incomplete_event_size=256 * 1024)
        self.reader, self.writer = reader, writer

    async def receive(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.reader.read(_CHUNK))
        return event

    async def receive_head(self) -> h11.Response | h11.InformationalResponse:
        while isinstance(event := await self.receive(), h11.Response | h11.InformationalResponse):
            if event.status_code == 101 or event.status_code >= 200:
                return event
        raise ConnectionError("closed without an answer")

    async def send(self, *events: h11.Event) -> None:
        self.writer.write(b"".join(self.http.send(event) or b"" for event in events))
        await self.writer.drain()

    async def pour_into(self, other: "_Peer") -> None:
        other.writer.write(self.http.trailing_data[0])
        while chunk := await self.reader.read(_CHUNK):
            other.writer.write(chunk)
            await other.writer.drain()


class Relay:
    def __init__(self, upstream: tuple[str, int], service: str, local: str, names: list[str]) -> None:
        """`service` and `local` are `host[:port]`. `names` are those of them that the app accepts, best first."""
        self.names = names
        self._upstream, self._local = upstream, local
        self._to_browser = Swap(service, local)
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> int:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return int(self._server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(_Peer(h11.SERVER, reader, writer)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, browser: _Peer) -> None:
        """One request a connection. A failure just closes it: a made-up 502 would be reported as the app's bug."""
        apps: list[_Peer] = []
        try:
            with suppress(OSError, h11.ProtocolError, zlib.error):
                request = await browser.receive()
                if not isinstance(request, h11.Request):
                    return
                body = bytearray()
                while isinstance(event := await browser.receive(), h11.Data):
                    body += event.data
                await self._exchange(browser, request, bytes(body), apps)
        finally:
            for peer in (browser, *apps):
                peer.writer.close()

    async def _exchange(self, browser: _Peer, request: h11.Request, body: bytes, apps: list[_Peer]) -> None:
        names = self.names
        for name in names:
            apps.append(app := _Peer(h11.CLIENT, *await asyncio.open_connection(*self._upstream)))
            await app.send(self._as_sent_to(name, request), h11.Data(body), h11.EndOfMessage())
            response = await app.receive_head()
            # Some apps check the name only on writes or WebSockets. What they refused is safe to send again.
            if response.status_code not in _REFUSED or name == names[-1]:
                break
        if name != names[0]:
            self.names = names[:1] if response.status_code in _REFUSED else [name]
        if isinstance(response, h11.InformationalResponse):
            await browser.send(h11.InformationalResponse(status_code=101, headers=response.headers.raw_items()))
            await _until_one_ends(
                asyncio.create_task(browser.pour_into(app)), asyncio.create_task(app.pour_into(browser))
            )
        else:
            await _until_one_ends(
                asyncio.create_task(self._answer(request, response, app, browser)),
                asyncio.create_task(browser.reader.read(1)),  # ends when the browser gives up
            )

    def _as_sent_to(self, name: str, request: h11.Request) -> h11.Request:
        to_app = Swap(self._local, name)
        headers = []
        for key, value in request.headers.raw_items():
            match key.lower():
                case b"host":
                    value = name.encode()
                case b"origin" | b"referer":
                    value = to_app.in_bytes(value)
                case b"accept-encoding" if b"gzip" in value:
                    value = b"gzip"  # the one that can be unpacked here
                case b"connection" if b"upgrade" not in value.lower():
                    value = b"close"
            headers.append((key, value))
        return h11.Request(method=request.method, target=request.target, headers=headers)

    async def _answer(self, request: h11.Request, response: h11.Response, app: _Peer, browser: _Peer) -> None:
        known = dict(response.headers)
        encoding = known.get(b"content-encoding", b"").lower()
        has_body = request.method != b"HEAD" and response.status_code not in (204, 206, 304)
        stream = None
        if has_body and _TEXT.search(known.get(b"content-type", b"")) and encoding in (b"", b"gzip"):
            stream = SwapStream(self._to_browser, gzipped=bool(encoding))
        headers = [(b"Connection", b"close")]
        for key, value in response.headers.raw_items():
            if key.lower() == b"set-cookie":
                headers.append((key, re.sub(rb"(?i);\s*domain=[^;]*", b"", value)))
            elif key.lower() != b"connection" and not (stream and key.lower() == b"content-length"):
                headers.append((key, self._to_browser.in_bytes(b"=" + value)[1:]))  # "=" lets `//app/...` match
        await browser.send(h11.Response(status_code=response.status_code, reason=response.reason, headers=headers))
        while isinstance(event := await app.receive(), h11.Data):
            if content := stream.feed(bytes(event.data)) if stream else event.data:
                await browser.send(h11.Data(content))
        if stream and (content := stream.finish()):
            await browser.send(h11.Data(content))
        await browser.send(h11.EndOfMessage())


async def _until_one_ends(*tasks: asyncio.Task[object]) -> None:
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
