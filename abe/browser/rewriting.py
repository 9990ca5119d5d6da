"""Swaps one host and port for another in absolute URLs, in whole texts and in streams."""

import re
import zlib

_GZIP = 16 + zlib.MAX_WBITS


class Swap:
    def __init__(self, old: str, new: str) -> None:
        """Both are `host[:port]`. Only URLs are touched: a bare `app:3000` may well be code."""
        expression = rf"""([:"'(=]\\?/\\?/){re.escape(old)}(?![\w-]|:\d|\.\w)"""
        self._replacement = rf"\g<1>{new}"
        self.pattern = re.compile(expression.encode())
        self.reach = len(old) + len(r":\/\/") + len(":0")

    def in_bytes(self, content: bytes) -> bytes:
        return self.pattern.sub(self._replacement.encode(), content)


class SwapStream:
    """Holds back only what may be the start of a URL, so that events and streamed pages arrive as they are sent."""

    def __init__(self, swap: Swap, gzipped: bool) -> None:
        self._swap = swap
        self._held = b""
        # It is packed again because the size on the wire decides how long a throttled download takes.
        self._gzip = (zlib.decompressobj(_GZIP), zlib.compressobj(4, wbits=_GZIP)) if gzipped else None

    def feed(self, chunk: bytes) -> bytes:
        content = self._held + (self._gzip[0].decompress(chunk) if self._gzip else chunk)
        cut = max(len(content) - self._swap.reach, *(content.rfind(end) + 1 for end in (b"\n", b">", b"}")))
        ready, done = bytearray(), 0
        for match in self._swap.pattern.finditer(content):
            if match.start() < cut:
                ready += content[done : match.start()] + self._swap.in_bytes(match[0])
                done = match.end()
        cut = max(cut, done)
        self._held = content[cut:]
        return self._pack(bytes(ready) + content[done:cut], zlib.Z_SYNC_FLUSH)

    def finish(self) -> bytes:
        return self._pack(self._swap.in_bytes(self._held), zlib.Z_FINISH)

    def _pack(self, content: bytes, flush: int) -> bytes:
        return self._gzip[1].compress(content) + self._gzip[1].flush(flush) if self._gzip else content
