"""Apps in a network namespace of their own, reached by name and not on loopback."""

import json
import subprocess
import sys

import pytest

from tests.kit import ROOT
from tests.samples import needs, tool

TWO_HOSTS = """set -e
ip link set lo up
unshare -n sh -c 'until ip addr add 10.77.0.1/24 dev far 2>/dev/null; do sleep 0.1; done
  ip link set far up; exec "$0" -m tests.ci.services' "$PYTHON" >/dev/null 2>&1 &
trap 'kill $!' EXIT
until [ "$(readlink /proc/$!/ns/net)" != "$(readlink /proc/self/ns/net)" ]; do sleep 0.1; done
ip link add near type veth peer name far netns $!
ip addr add 10.77.0.2/24 dev near; ip link set near up; ip route add default via 10.77.0.1
printf '127.0.0.1 localhost\\n10.77.0.1 app web api search\\n' > "$OUT/hosts"; mount --bind "$OUT/hosts" /etc/hosts
: > "$OUT/resolv.conf"; mount --bind "$OUT/resolv.conf" /etc/resolv.conf
"$PYTHON" -m "$@"
"""


def beside_the_services(folder, *module):
    needs(
        subprocess.run([tool("unshare"), "-nm", tool("ip"), "link"], capture_output=True).returncode == 0, "namespaces"
    )
    tool("chromium")
    command = ["unshare", "-nm", "env", f"PYTHON={sys.executable}", f"OUT={folder}", "bash", "-c", TWO_HOSTS, "bash"]
    return subprocess.run([*command, *module], cwd=ROOT, capture_output=True, text=True, timeout=300)


@pytest.mark.slow
def test_services_keep_their_names_and_bytes_unless_set_up_for_localhost(tmp_path):
    run = beside_the_services(tmp_path, "tests.ci.service_visits")
    assert run.returncode == 0, run.stderr
    seen = json.loads(run.stdout)
    for name in ("app", "web"):
        assert seen[f"http://{name}:3000"] == {
            "origin": f"http://{name}:3000",
            "secure": True,
            "inline": "http://app:3000/ http://web:3000/",
            "bundle": "http://app:3000/ http://web:3000/",
            "worker": True,
            "apis": [f"{name}:4000", "api:4000", "search:4000"],
            "cookies": ["login=1", "saved=1"],
            "stored": "1",
            "alive": True,
            "status": 200,
        }
    development = seen["http://host.docker.internal:3001"]
    assert (development["origin"], development["secure"], development["status"]) == ("http://localhost:3001", True, 200)
    assert development["apis"] == ["localhost:4000", "api:4000", "search:4000"]
    assert seen["names"] == {
        "web:3001": "http://localhost:3001",  # refuses other names
        "web:3002": "http://localhost:3002",  # refuses its scripts to other origins
        "web:3003": "http://localhost:3003",  # redirects to localhost
        "web:3004": "http://web:3004",  # merely mentions localhost
        "host.docker.internal:3004": "http://localhost:3004",
        "host.docker.internal:3005": "http://host.docker.internal:3005",  # links to that name
    }
    refused, renamed = seen["shell only"]
    assert refused.startswith("Chromium's headless shell opens the name app over HTTPS only. Put full Chromium")
    assert renamed.startswith("http://localhost:3004 Chromium's headless shell")


@pytest.mark.parametrize("name", ["app", "host.docker.internal"])
@pytest.mark.slow
def test_finding_in_a_service_is_reported_under_the_given_name(name, tmp_path):
    run = beside_the_services(tmp_path, "abe", "run", f"http://{name}:3006", "--out", tmp_path)
    assert run.returncode == 1, run.stdout + run.stderr
    [report] = tmp_path.glob("reports/*/report.json")
    assert json.loads(report.read_text())["anomaly"]["type"] == "js_exception"
    assert f"http://{name}:3006" in report.read_text()
    assert "localhost" not in report.read_text()
