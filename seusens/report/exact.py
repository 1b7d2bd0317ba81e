"""What `seusens solve` and `seusens voi` write: the JSON summary and the page."""

import hashlib
import platform
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from seusens import __version__
from seusens.exact.networks import InformationRanking, NetworkSolution
from seusens.exact.solving import voi
from seusens.files import write_json, write_text
from seusens.report.diagram import lay_out
from seusens.report.exact_tables import headline, information_table, policy_tables
from seusens.report.tables import Table
from seusens.results_folder import REPORT, SUMMARY, replacing_results

if TYPE_CHECKING:
    from seusens.exact.markov import Solution

FORMAT_VERSION = 1
_MOST_ROWS = 500
_MOST_NODES = 300
"""Past this many, a diagram is unreadable, and a ranking that nobody asked for takes too long."""


def summary(command: str, result: Any, file: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """The provenance has the keys of a fit's, whose module is too slow to import here."""
    provenance = {
        "inputs": [
            {"name": file.name, "role": "model", "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
        ],
        "options": {
            name: "inf" if value == np.inf else value for name, value in options.items() if value is not None
        },
        "seed": None,
        "engine": None,
        "versions": {"seusens": __version__, "python": platform.python_version(), "numpy": np.__version__},
    }
    return {
        "format_version": FORMAT_VERSION,
        "command": command,
        **result.to_dict(),
        "provenance": provenance,
    }


def ranking_for(
    solution: "NetworkSolution | Solution", options: Mapping[str, Any]
) -> InformationRanking | None:
    """The ranking that goes beside a policy in its report, if the model is a network of modest size."""
    if isinstance(solution, NetworkSolution) and len(solution.network.nodes) <= _MOST_NODES:
        return voi(solution.network, **options)
    return None


def page(
    solution: "NetworkSolution | Solution", ranking: InformationRanking | None = None, name: str = ""
) -> str:
    """One self-contained HTML page: a network's diagram, the policy and, if given, the ranking."""
    from seusens.report.page import render  # Jinja is slow to load, and only --out needs it

    network = solution.network if isinstance(solution, NetworkSolution) else None
    return render(
        "exact.html",
        name=(network and network.name) or name or "Model",
        headline=headline(solution),
        network=network,
        diagram=lay_out(network) if network and len(network.nodes) <= _MOST_NODES else None,
        labels={k: label for k, label in network.labels.items() if label and label != k} if network else {},
        known=solution.evidence if isinstance(solution, NetworkSolution) else {},
        policies=policy_tables(solution, _MOST_ROWS),
        information=_with_bars(ranking) if ranking else None,
    )


def _with_bars(ranking: InformationRanking) -> Table:
    table, values = information_table(ranking), [row.value or 0.0 for row in ranking.rows]
    if not any(values):
        return table
    bar = Markup('<div class="bar" style="width:{:.1%}"></div>')
    rows = [
        [*row[:2], bar.format(x / max(values)), *row[2:]] for row, x in zip(table.rows, values, strict=True)
    ]
    return table._replace(header=[*table.header[:2], "", *table.header[2:]], rows=rows)


def save(folder: Path, content: dict[str, Any], html: str) -> None:
    with replacing_results(folder) as scratch:
        write_text(scratch / REPORT, html)
        write_json(scratch / SUMMARY, content)
