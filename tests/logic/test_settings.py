import pytest
from click.testing import CliRunner

from abe.cli import main
from abe.config.loading import load_settings
from abe.model.errors import UsageError


def load(tmp_path, content, **overrides):
    (tmp_path / "abe.yml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(tmp_path / "abe.yml", overrides)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ordinary_ways_of_saving_and_typing_work(tmp_path, encoding):
    text = "url: localhost:3000\r\nmax_actions: 7\r\nnetwork-chaos:\r\n  enabled: yes\r\n  profile: Slow 3G\r\n"
    settings = load(tmp_path, text.encode(encoding))
    assert (settings.url.rstrip("/"), settings.max_actions) == ("http://localhost:3000", 7)
    assert (settings.network_chaos.profile, settings.network_chaos.sweeps) == ("slow-3g", False)


def test_flags_win_and_switch_chaos_on(tmp_path):
    settings = load(
        tmp_path, "url: http://a\nseed: 1\nfailOn: low", seed="2", networkChaos={"profile": "2g"}, failOn=None
    )
    assert (settings.seed, settings.fail_on, settings.network_chaos.enabled) == (2, "low", True)


def test_faults_without_enabled_get_a_warning(tmp_path):
    assert "enabled" in load(tmp_path, "url: http://a\nnetworkChaos: {profile: 2g}").warnings[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("url: http://a\nmaxActoins: 3", ["2", "maxActions"]),
        ("url: http://a\nauth: [\n", ["line"]),
        ("url: http://a\nnetworkChaos:\n  blockedEndpoints:\n    - **/api", ["quote"]),
        ("url: http://a\nauth: {password: '${NOT_SET_ANYWHERE}'}", ["NOT_SET_ANYWHERE"]),
        ("url: http://a\nnetworkChaos: {profile: 5g}", ["slow-3g", "offline"]),
        ("url: http://a\nnetworkChaos: {slowEndpoints: [{pattern: x, delayMs: -1}]}", ["delayMs"]),
        ("seed: 1", ["url"]),
        ("url: " + "[" * 5000, ["nested"]),
        ("#" * 5_000_000, ["abe.yml"]),
        ("url: http://a\njourneys: {steps: [{drag: li}]}", ["needs `to`"]),
        ("url: http://a\njourneys: {steps: [{click: li, to: ul}]}", ["only drag"]),
        ("url: http://a\njourneys: {steps: [{waitForRequest: /api}]}", ["before any action"]),
        ("url: http://a\njourneys: {steps: [{click: li, waitForRequest: /api}]}", ["its own dash"]),
        ("url: http://a\njourneys: {steps: [{click: li}, {waitForRequest: POST /api}]}", ["no method"]),
    ],
    ids=range(14),
)
def test_bad_settings_are_exit_2_with_the_cause(tmp_path, content, words):
    (tmp_path / "abe.yml").write_text(content)
    result = CliRunner().invoke(main, ["run", "--config", str(tmp_path / "abe.yml"), "--out", str(tmp_path)])
    assert result.exit_code == 2
    assert [word for word in words if word.lower() not in result.stderr.lower()] == []


def test_a_file_that_is_no_report_is_exit_2(tmp_path):
    (tmp_path / "report.json").write_text("{}")
    assert CliRunner().invoke(main, ["replay", "--report", str(tmp_path / "report.json")]).exit_code == 2


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("${SHELF} $${SHELF} $${open", "maps ${SHELF} ${open"),
        ("${NO_SHELF:-music} ${NO_SHELF:-open", "music ${NO_SHELF:-open"),
    ],
)
def test_a_reference_that_is_escaped_or_never_closed_stays_text(tmp_path, monkeypatch, written, meant):
    monkeypatch.setenv("SHELF", "maps")
    assert load(tmp_path, f"url: http://a\nauth: {{username: '{written}', password: b}}").auth.username == meant


@pytest.mark.parametrize(
    ("typed", "globs"),
    [
        ('"**/api/pay**"', ["**/api/pay**"]),
        ("“**/a”, '**/b',", ["**/a", "**/b"]),
        ("**/a,/b, https://c/d", ["**/a", "/b", "https://c/d"]),
        ("**/{a,*b}/c", ["**/{a,*b}/c"]),
        ("**/trpc/list,count", ["**/trpc/list,count"]),
    ],
)
def test_globs_may_come_quoted_or_joined_by_commas(tmp_path, typed, globs):
    chaos = load(tmp_path, "url: http://a", networkChaos={"blockedEndpoints": [typed]}).network_chaos
    assert chaos.blocked_endpoints == globs


def test_a_slow_endpoint_has_one_glob(tmp_path):
    def pattern_of(typed):
        slow = [{"pattern": typed, "delayMs": 1}]
        return (
            load(tmp_path, "url: http://a", networkChaos={"slowEndpoints": slow})
            .network_chaos.slow_endpoints[0]
            .pattern
        )

    assert pattern_of("'**/a'") == "**/a"
    with pytest.raises(UsageError, match="several globs"):
        pattern_of("**/a, **/b")
