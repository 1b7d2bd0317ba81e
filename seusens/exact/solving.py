"""One way in for any model or model file."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seusens.exact.errors import ModelError
from seusens.exact.networks import (
    DecisionNetwork,
    InformationRanking,
    NetworkSolution,
    rank_information,
    read_network,
    solve_network,
)
from seusens.exact.networks.formats import SUFFIXES

if TYPE_CHECKING:
    from seusens.exact.markov import MDP, POMDP, Solution

_NETWORK_OPTIONS = ("evidence", "memory", "order", "max_entries")
_MARKOV_OPTIONS = ("horizon", "method", "tolerance", "time_limit")


def read_model(path: str | PathLike[str]) -> "DecisionNetwork | MDP | POMDP":
    """A decision network, known by its suffix, or else an MDP or POMDP in Cassandra's format."""
    path = Path(path)
    if path.suffix.lower() in SUFFIXES:
        return read_network(path)
    from seusens.exact.markov import read_cassandra  # loads scipy, which networks do without

    try:
        return read_cassandra(path)
    except ModelError as error:
        if path.suffix.lower() in (".mdp", ".pomdp") or not path.is_file():
            raise
        raise ModelError(
            f"{error} The file was read as an MDP or POMDP, since a decision network's name ends in one of "
            f"{', '.join(SUFFIXES)}."
        ) from None


def solve(
    model: "str | PathLike[str] | DecisionNetwork | MDP | POMDP", horizon: int | None = None, **options: Any
) -> "NetworkSolution | Solution":
    """The best policy. `options` are those of `solve_network` or `markov.solve`; None means the default."""
    if isinstance(model, str | PathLike):
        model = read_model(model)
    options = {name: value for name, value in {**options, "horizon": horizon}.items() if value is not None}
    if isinstance(model, DecisionNetwork):
        _refuse(options, _MARKOV_OPTIONS, "a decision network")
        return solve_network(model, **options)
    from seusens.exact import markov

    _refuse(options, _NETWORK_OPTIONS, "an MDP or POMDP")
    return markov.solve(model, **options)


def voi(model: str | PathLike[str] | DecisionNetwork, **options: Any) -> InformationRanking:
    """`rank_information` on a network or its file; None means an option's default."""
    network = read_network(model) if isinstance(model, str | PathLike) else model
    return rank_information(network, **{name: value for name, value in options.items() if value is not None})


def _refuse(options: dict[str, Any], foreign: tuple[str, ...], kind: str) -> None:
    for name in foreign:
        if name in options:
            raise ModelError(f"The {name.replace('_', '-')} option does not apply to {kind}.")
