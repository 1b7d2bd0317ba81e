"""A summary and its page, into a folder of results and back."""

import json
from pathlib import Path
from typing import Any

from seusens.errors import InputError
from seusens.files import write_json, write_text
from seusens.inference.provenance import FORMAT_VERSION
from seusens.results_folder import REPORT, SUMMARY, replacing_results, results_folder
from seusens.studies.arguments import Folder


def page_of(summary: dict[str, Any]) -> str:
    """The report, from the summary alone. Drawing is slow to import, and only a saved result needs it."""
    from seusens.report.checks.page import checks_page
    from seusens.report.compare import compare_page
    from seusens.report.fit import fit_page
    from seusens.report.power import power_page
    from seusens.report.ppc import ppc_page
    from seusens.report.study import study_page

    pages = {
        "fit": fit_page,
        "prior": checks_page,
        "recover": checks_page,
        "sbc": checks_page,
        "validate": checks_page,
        "ppc": ppc_page,
        "compare": compare_page,
        "power": power_page,
        "study": study_page,
    }
    if (command := summary.get("command", "")) not in pages:
        raise InputError(f"The results of `seusens {command}` have no report to rebuild. Run it again.")
    return pages[command](summary)


def save_with_page(out: Folder, summary: dict[str, Any], page: str) -> Path:
    """Returns the report's path."""
    folder = results_folder(out, summary["command"])
    with replacing_results(folder) as scratch:
        write_text(scratch / REPORT, page)
        write_json(scratch / SUMMARY, summary)
    return folder / REPORT


def read_summary(run: Folder) -> dict[str, Any]:
    """The summary of any command's saved results."""
    path = Path(run, SUMMARY)
    try:
        summary = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{run} is not a folder of saved results: {SUMMARY} is missing or damaged."
        ) from error
    if summary.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path} is not in a format that this version of seusens reads. A newer one may.")
    return summary
