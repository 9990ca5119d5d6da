"""The commands. Each imports what it needs only when it runs, so that `--help` is quick."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from abe import __version__
from abe.model.errors import AbeError
from abe.report.streams import tolerate_any_text

_PATH = click.Path(path_type=Path)
_config = click.option("--config", type=_PATH, metavar="FILE", help="Settings file. [default: abe.yml, if there]")
_headed = click.option("--headed", is_flag=True, help="Show the browser's window.")
_writes = click.option(
    "--writes", metavar="WHICH", help="Writes that reach the server: none, own or all. [default: by host]"
)
_trace = click.option("--trace", metavar="GLOB", multiple=True, help="Playwright traces to follow. Repeatable.")
_recording = click.option("--recording", metavar="FILE", multiple=True, help="From Chrome's Recorder. Repeatable.")
_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON, and all else to standard error."
)


def _fail_on(default: str) -> Callable[[Any], Any]:
    return click.option(
        "--fail-on", metavar="LEVEL", help=f"low, medium, high, critical or never. [default: {default}]"
    )


def _out(help_text: str = "Gets reports/ and logs/. [default: .]", **more: Any) -> Callable[[Any], Any]:
    return click.option("--out", type=_PATH, metavar="DIR", help=help_text, **(more or {"default": Path()}))


@contextmanager
def _printing(as_json: bool) -> Iterator[Callable[[object], None]]:
    """Gives the function that prints the result. A command that has none prints why, in the same two fields."""
    if not as_json:
        yield lambda _: None
        return
    from abe.report import files

    def tell(result: object) -> None:
        click.echo(files.as_json(result), stdout, nl=False)

    stdout = sys.stdout
    with redirect_stdout(sys.stderr):
        try:
            yield tell
        except AbeError as error:
            tell({"exit_code": error.exit_code, "problem": str(error)})
            raise


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> None:
        tolerate_any_text()
        try:
            code = super().invoke(ctx)
        except AbeError as error:
            from abe.report.escaping import log_line

            click.echo("\n".join(map(log_line, f"Error: {error}".splitlines())), err=True)
            code = error.exit_code
        except KeyboardInterrupt:
            code = 130
        sys.exit(code or 0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="abe")
def main() -> None:
    """ABE explores a web app, repeats the steps on a bad network and reports what the person was left with."""


@main.command()
@click.argument("url", required=False)
@_config
@_out()
@click.option("--seed", metavar="N", help="Drives ABE's choices. [default: 42]")
@click.option("--max-actions", metavar="N", help="The most actions of the baseline pass. [default: no limit]")
@click.option("--max-seconds", metavar="N", help="The time for the whole run. [default: 300]")
@_fail_on("high")
@_writes
@click.option("--workers", metavar="N", help="Experiments run side by side. [default: from cores and memory]")
@click.option("--profile", metavar="NAME", help="none, fast-3g, slow-3g, 2g or offline.")
@click.option("--block", metavar="GLOB", multiple=True, help="Answer these requests with 503. Repeatable.")
@click.option("--slow", metavar="GLOB=MS", multiple=True, help="Delay these requests. Repeatable.")
@click.option("--sweep", is_flag=True, help="Let ABE plan faults for every endpoint that it finds.")
@click.option("--fault", metavar="KIND", multiple=True, help="Sweep with this kind of fault only. Repeatable.")
@click.option("--min-coverage", metavar="PERCENT", help="Exit 3 if fewer of the endpoints get a verdict. [default: 0]")
@click.option("--openapi", metavar="FILE", help="Or its path on the app. Lists the writes that there are to reach.")
@click.option("--changed", metavar="FILE", multiple=True, help="What runs this file's code goes first. Repeatable.")
@click.option("--changed-since", metavar="REF", help="The same for each file that differs from this git commit.")
@click.option("--only-changed", is_flag=True, help="Try nothing else, if every changed file can be placed.")
@click.option("--journey", metavar="NAME", multiple=True, help="Test only this journey. Repeatable.")
@click.option("--endpoint", metavar="GLOB", multiple=True, help="Test only these, as in 'PUT /api/*'. Repeatable.")
@click.option("--device", metavar="NAME", help="A phone to emulate, by its name in Playwright, as in 'Pixel 7'.")
@click.option("--update-map", is_flag=True, help="Go on exploring from where abe-map.json ends, and write it.")
@click.option("--shard", metavar="I/N", help="Run only the Ith of N parts of the experiments.")
@click.option("--compare-url", metavar="URL", help="The base branch's app. What shows there too is known.")
@_trace
@_recording
@_headed
@_json
def run(config: Path | None, out: Path, as_json: bool, **flags: Any) -> int:
    """Explore the app at URL, then repeat the steps under network faults.

    Exits 0 if nothing new reaches --fail-on, 1 if something does, 2 on wrong usage, 3 if it could not do the job.
    """
    from abe.config.loading import journey_files, load_settings
    from abe.terminal import run_in_terminal

    flags["journeys"] = journey_files(flags.pop("trace"), flags.pop("recording"))
    flags["update_map"] = flags["update_map"] or None
    files, only = list(flags.pop("changed")), flags.pop("only_changed") or None
    flags["changed"] = {"files": files, "since": flags.pop("changed_since"), "only": only}
    flags["only"] = {"journeys": list(flags.pop("journey")), "endpoints": list(flags.pop("endpoint"))}
    chaos = {
        "profile": flags.pop("profile"),
        "blockedEndpoints": list(flags.pop("block")) or None,
        "slowEndpoints": list(flags.pop("slow")) or None,
        "faults": list(flags.pop("fault")) or None,
        "sweep": flags.pop("sweep") or None,
    }
    with _printing(as_json) as tell:
        settings = load_settings(config, {**flags, "headed": flags["headed"] or None, "networkChaos": chaos})
        summary = run_in_terminal(settings, out).summary
        tell(summary)
    return summary.exit_code


@main.command()
@click.argument("names", nargs=-1, metavar="[ID|FILE]...")
@click.option("--report", "paths", multiple=True, metavar="FILE", help="A finding's report.json. Repeatable.")
@click.option("--url", help="Replay on this origin.")
@_config
@_out("Where the last run wrote reports/. [default: .]")
@_trace
@_recording
@_writes
@_headed
@_json
def replay(
    names: tuple[str, ...], paths: tuple[str, ...], config: Path | None, out: Path, as_json: bool, **flags: Any
) -> int:
    """Repeat the steps of findings or cells, each with its fault.

    Exits 1 if a bug shows, 0 if all are fixed, 2 on a wrong file, 3 if ABE cannot tell of one.
    """
    from abe.config.loading import journey_files
    from abe.replay import read_all, replay_in_terminal

    journeys = journey_files(flags.pop("trace"), flags.pop("recording"))
    flags |= {"headed": flags["headed"] or None, "journeys": journeys}
    with _printing(as_json) as tell:
        replays = replay_in_terminal(read_all([*paths, *names], out / "reports"), config, flags)
        tell(replays)
    return replays.exit_code


@main.command()
@_out()
@click.option("--serve", is_flag=True, help="Only serve the shop, until stopped.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Where --serve listens.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The shop's port. [default: any free one]")
def demo(out: Path, serve: bool, host: str, port: int) -> int:
    """Serve a small shop with real bugs, and run ABE on it."""
    from abe.demo.running import run_demo, serve_shop

    return serve_shop(host, port) if serve else run_demo(out, port)


@main.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@_config
@_out("Where the last run wrote reports/. [default: .]")
@click.option("--reason", help="Why these findings are accepted.")
@click.option("--expires", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="The last day that it holds.")
def accept(ids: tuple[str, ...], config: Path | None, out: Path, reason: str | None, expires: datetime | None) -> int:
    """Record findings as known, so that they fail no build. By default, all of the last run."""
    from abe.config.loading import known_file_for
    from abe.model.summary import count
    from abe.triage import known

    path = known_file_for(config)
    changed = known.accept(out, path, ids, reason, expires.date() if expires else None)
    click.echo(
        f"Accepted {count(len(changed), 'finding')} in {path}. Commit that file." if changed else "Nothing to add."
    )
    return 0


@main.command()
@click.argument("folders", nargs=-1, required=True, type=_PATH, metavar="DIR...")
@_out("Gets the joined reports/ and logs/.", required=True)
@_fail_on("the shards' own")
def merge(folders: tuple[Path, ...], out: Path, fail_on: str | None) -> int:
    """Join the output of shards into one set of reports and one verdict."""
    from abe.report.lock import sole_use_of
    from abe.report.merging import merge_shards
    from abe.terminal import print_result

    with sole_use_of(out):
        result = merge_shards(folders, out, fail_on)
    print_result(result, out)
    return result.summary.exit_code


@main.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="On loopback.")
@_out()
def ui(port: int, out: Path) -> int:
    """Serve a form that starts a run and shows its results."""
    from abe.ui.server import serve

    return serve(port, out)
