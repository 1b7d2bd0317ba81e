"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from seusens.cli.flag_groups import flag_group

Out = Annotated[Path | None, Option("--out", metavar="DIR", help="Folder for the results.")]
Seed = Annotated[int, Option("--seed", metavar="N", min=0, help="Seed of every random draw.")]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", min=1, help="Cores to use. Default: all.")]
Engine = Annotated[str, Option("--engine", metavar="stanli|cmdstan", help="Stan engine.")]
Quiet = Annotated[bool, Option("--quiet", help="Print nothing but errors.")]
Strict = Annotated[bool, Option("--strict", help="Exit 1 if a statistical check fails.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]

Running = dict[str, Any]
"""The keyword arguments `seed`, `jobs` and `engine`."""


def _running(seed: Seed = 0, jobs: Jobs = None, engine: Engine = "stanli") -> Running:
    return dict(locals())


takes_running = flag_group("running", _running)
