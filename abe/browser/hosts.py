"""What a host name means where ABE runs: on a developer's machine or inside a container."""

import ipaddress
import socket
import sys
import urllib.request
from pathlib import Path

import httpx

DOCKER_HOST = "host.docker.internal"
_SERVICE_ENDINGS = (".internal", ".svc", ".cluster.local")
# `is_service`, as Chromium's proxy rules say it.
SERVICE_PATTERNS = ("<local>", *_SERVICE_ENDINGS, "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")
# Top-level domains on Chromium's HSTS preload list. It takes a service of such a name for the domain itself.
_HTTPS_ONLY = """amazon android app audible azure bank bing boo channel chrome dad day dev eat esq fire fly foo fujitsu
gle gmail google hangout hotmail imdb ing insurance kindle meet meme microsoft mov new nexus office page phd play prime
prof rsvp search silk skype windows xbox youtube zappos zip"""
HTTPS_ONLY_NAMES = frozenset(_HTTPS_ONLY.split())


def _as_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _as_ip(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


def is_service(host: str) -> bool:
    """A name that only a private network knows. It stands in for the developer's localhost."""
    if is_loopback(host):
        return False
    address = _as_ip(host)
    return address.is_private if address else "." not in host or host.endswith(_SERVICE_ENDINGS)


def proxy_for(url: str) -> httpx.Proxy | None:
    """By HTTP_PROXY, HTTPS_PROXY and NO_PROXY alone, as the browser and GitHub's runner choose it."""
    target = httpx.URL(url)
    proxy = urllib.request.getproxies().get(target.scheme)
    if not proxy or is_loopback(target.host) or urllib.request.proxy_bypass(target.netloc.decode()):
        return None
    try:
        return httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx.InvalidURL):  # Their messages hold the proxy's password.
        raise httpx.ProxyError(f"{target.scheme.upper()}_PROXY is not an http, https or socks5 address") from None


def in_container() -> bool:
    return Path("/.dockerenv").exists() or Path("/run/.containerenv").exists()


def default_gateway() -> str | None:
    try:
        routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    except OSError:
        return None
    for _interface, destination, gateway, *_ in routes:
        if int(destination, 16) == 0 and int(gateway, 16) != 0:
            return socket.inet_ntoa(int(gateway, 16).to_bytes(4, sys.byteorder))
    return None


def dial_name(host: str) -> str:
    """What to connect to in order to reach `host`. It may wait for a name server."""
    if host.endswith(".localhost"):  # Browsers know these names; many resolvers do not.
        return "localhost"
    if host == DOCKER_HOST:
        try:
            socket.getaddrinfo(host, None)
        except OSError:
            return default_gateway() or host
    return host


def advice(host: str, port: int) -> str:
    """What to check when nothing answers at `host`."""
    if is_loopback(host) and in_container():
        return (
            f"ABE runs in a container, where {host} is that container itself. Reach a service container by its "
            f"service name and container port, as in http://app:{port}, and a server on the host machine as "
            f"http://{DOCKER_HOST}:{port} (it must listen on 0.0.0.0). The action in runner/ needs no container."
        )
    if host == DOCKER_HOST:
        return "A server on the host machine must listen on 0.0.0.0, not only on 127.0.0.1."
    if is_service(host):
        return (
            "Check the service's name, use the port inside its container, not the published one, and make the app "
            "listen on 0.0.0.0. If it starts slowly, raise waitSeconds."
        )
    return "Start the app or correct the URL. If it starts slowly, raise waitSeconds."
