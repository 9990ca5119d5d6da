"""The app in a network namespace of its own, reached by name and not on loopback."""

import json
import subprocess
import sys

import pytest

from tests.kit import ROOT
from tests.samples import needs, tool

TWO_HOSTS = """set -e
ip link set lo up
unshare -n sh -c 'until ip addr add 10.77.0.1/24 dev far 2>/dev/null; do sleep 0.1; done
  ip link set far up; exec "$0" -m tests.ci.service_app "$1"' "$PYTHON" "$KIND" >/dev/null 2>&1 &
trap 'kill $!' EXIT
until [ "$(readlink /proc/$!/ns/net)" != "$(readlink /proc/self/ns/net)" ]; do sleep 0.1; done
ip link add near type veth peer name far netns $!
ip addr add 10.77.0.2/24 dev near; ip link set near up; ip route add default via 10.77.0.1
printf '127.0.0.1 localhost\\n10.77.0.1 app web\\n' > "$OUT/hosts"; mount --bind "$OUT/hosts" /etc/hosts
: > "$OUT/resolv.conf"; mount --bind "$OUT/resolv.conf" /etc/resolv.conf
"$PYTHON" -m abe run "$URL" --out "$OUT"
"""


@pytest.mark.parametrize(("kind", "name"), [("app", "app"), ("web", "web"), ("web", "host.docker.internal")])
def test_service_is_reached_as_a_secure_context_under_its_own_name(kind, name, tmp_path):
    needs(
        subprocess.run([tool("unshare"), "-nm", tool("ip"), "link"], capture_output=True).returncode == 0, "namespaces"
    )
    url = f"http://{name}:3000/{'' if kind == name else 'shelf'}"
    variables = [f"PYTHON={sys.executable}", f"KIND={kind}", f"URL={url}", f"OUT={tmp_path}"]
    command = ["unshare", "-nm", "env", *variables, "bash", "-c", TWO_HOSTS]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert run.returncode == 1, run.stdout + run.stderr
    [report] = tmp_path.glob("reports/*/report.json")
    assert json.loads(report.read_text())["anomaly"]["type"] == "js_exception"
    assert f"http://{name}:3000" in report.read_text()
    assert "localhost" not in report.read_text()
