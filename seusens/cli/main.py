"""The `seusens` command: its subcommands and its exit codes."""

import io
import signal
import sys
import threading

import typer

from seusens import __version__
from seusens.cli import checks, evaluation, exact, fits, planning, run, studies
from seusens.cli.terminal import plain
from seusens.errors import EngineError, InputError
from seusens.exact.errors import ModelError

_INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"seusens {__version__}")
        raise typer.Exit


@app.callback()
def _root(version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True)) -> None:
    """Measure how strongly choices track subjective expected utility.

    Example: seusens fit choices.csv --lotteries lotteries.csv --by temperature
    """


for command in (
    *(fits.fit, fits.inspect, checks.prior, checks.recover, checks.sbc, checks.ppc, checks.validate),
    *(fits.compare, fits.report, planning.simulate, planning.design, planning.power),
    *(evaluation.evaluate, studies.collect, studies.study, exact.solve, exact.voi),
):
    app.command()(command)
app.command(context_settings=run.PASSES_FLAGS_ON)(run.run)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it has a code page with no α
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="seusens")
    except (InputError, ModelError, EngineError, OSError) as error:
        message = error.with_flags if isinstance(error, InputError) else error
        typer.echo(f"Error: {plain(message)}", err=True)
        sys.exit(2 if isinstance(error, InputError | ModelError) else 1)
    except SystemExit as end:
        if end.code == _INTERRUPTED and sum(not thread.daemon for thread in threading.enumerate()) > 1:
            # A chain in another thread cannot be stopped, and exiting would wait for it. So the signal ends
            # the process, which a shell also reports as 130.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
        raise
