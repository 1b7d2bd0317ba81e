"""The flags of the commands that take a design, written once."""

from typing import Annotated, Any

from typer import Option

from seusens.cli.flag_groups import flag_group
from seusens.cli.options import Engine, Jobs, Seed

Design = Annotated[
    list[str] | None,
    Option("--design", metavar="KEY=VALUE", help="Change the random design, as in problems=100. Repeatable."),
]
Adjusted = Annotated[bool, Option("--adjusted", help="Check the adjusted model in place of the plain one.")]
Sims = Annotated[int, Option("--sims", metavar="N", min=1, help="Number of simulations.")]
Thorough = Annotated[bool, Option("--thorough", help="Sample each simulation for as long as `fit` does.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run the fits on this Dask cluster.")
]
Refitting = dict[str, Any]


def _refitting(
    thorough: Thorough = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    engine: Engine = "stanli",
    scheduler: Scheduler = None,
) -> Refitting:
    return dict(locals())


takes_refitting = flag_group("refitting", _refitting)
