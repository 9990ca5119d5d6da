"""Chromium's command line, environment and profile: what lets it open an app as that app's own machine would."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from abe.browser import hosts, memory

SECURE_ORIGINS = "--unsafely-treat-insecure-origin-as-secure="

# Of two feature lists Chromium reads only the last, so these repeat Playwright's. A test keeps them in step.
_OFF_IN_PLAYWRIGHT = """AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch SuppressFullscreenFromUnfocusedView
TcpPortRandomizationWin ThirdPartyStoragePartitioning msEdgeUpdateLaunchServicesPreferredVersion msForceBrowserSignIn"""
_ON_IN_PLAYWRIGHT = "CDPScreenshotNewSurface SkipListAccountsWithoutGaiaCookies"
_FEATURES_OFF = (
    *_OFF_IN_PLAYWRIGHT.split(),
    # A document that ABE supplies has no address of its own, so it would count as public and lose its local API.
    "LocalNetworkAccessChecks",
    *("BlockInsecurePrivateNetworkRequests", "PrivateNetworkAccessSendPreflights"),  # the same in older versions
    "RenderDocument",  # It builds the frame anew for each load.
    # Full Chromium starts processes for these in every context, which takes a third of the context's CPU time.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI"),
)
# Lets a page call an API at http://app or http://search in the headless shell too.
_FEATURES_ON = (*_ON_IN_PLAYWRIGHT.split(), "HstsTopLevelNavigationsOnly")
# A page here lives for seconds and is loaded again and again. A streamed script is parsed anew each time, where any
# other comes from the tab's cache of compiled code, and optimising pays only for code that runs for long. The usual
# room for new objects costs each tab 60 MB, and saves no time.
_ENGINE = f"""--max-old-space-size=1024 --single-threaded-gc --expose-gc-as={memory.COLLECTOR} --no-script-streaming
--no-flush-bytecode --invocation-count-for-maglev=3000 --invocation-count-for-turbofan=30000 --max-semi-space-size=4"""
ALWAYS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-site-isolation-trials",  # A frame in a process of its own would send its requests past ABE.
    "--disable-smooth-scrolling",
    "--js-flags=" + " ".join(_ENGINE.split()),
    "--ignore-certificate-errors",  # A context's own setting does not reach its service workers.
    "--disable-features=" + ",".join(_FEATURES_OFF),
    "--enable-features=" + ",".join(_FEATURES_ON),
)
# The rest of the environment holds the job's tokens, which a browser has no use for.
_PASSED_ON = (
    *("PATH", "HOME", "LANG", "LC_", "TZ", "TMP", "TEMP", "DISPLAY", "WAYLAND_", "XAUTHORITY", "XDG_", "FONTCONFIG"),
    *("LD_LIBRARY_PATH", "SYSTEMROOT", "HTTP_PROXY", "HTTPS_PROXY"),
)


def environment() -> dict[str, str | float | bool]:
    """The job's proxy cannot reach its services, so they bypass it."""
    passed_on = {name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_ON)}
    direct = (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), *hosts.SERVICE_PATTERNS)
    return {**passed_on, "no_proxy": ",".join(filter(None, direct))}


def has_secure_origins(arguments: Sequence[str]) -> bool:
    return bool(_secure_origins(arguments))


def opens_https_only_name(arguments: Sequence[str]) -> bool:
    """Whether the app, which is the first of the secure origins, has such a name."""
    return urlsplit(_secure_origins(arguments).partition(",")[0]).hostname in hosts.HTTPS_ONLY_NAMES


def _secure_origins(arguments: Sequence[str]) -> str:
    return next((each.removeprefix(SECURE_ORIGINS) for each in arguments if each.startswith(SECURE_ORIGINS)), "")


def write_profile(folder: Path) -> None:
    """The preference behind the policy HSTSPolicyBypassList. Only full Chromium reads it, and no switch sets it."""
    preferences = {"hsts": {"policy": {"upgrade_bypass_list": sorted(hosts.HTTPS_ONLY_NAMES)}}}
    (folder / "Default").mkdir()
    (folder / "Default" / "Preferences").write_text(json.dumps(preferences))


def for_shell(arguments: Sequence[str], folder: Path) -> list[str]:
    """The headless shell does not pass the secure origins on to its child processes, so a script adds the switch.

    Renderers need it for `isSecureContext`, and the network process for cookies that are marked `Secure`.
    """
    script = folder / "child.sh"
    script.write_text(f'exec "$@" {shlex.quote(SECURE_ORIGINS + _secure_origins(arguments))}\n')
    return [f"--{child}-cmd-prefix=/bin/sh {script}" for child in ("renderer", "utility")]
