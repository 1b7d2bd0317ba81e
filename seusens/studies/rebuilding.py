"""`seusens report`: a page from saved results, without sampling."""

from pathlib import Path

from seusens.errors import InputError
from seusens.files import write_text
from seusens.results_folder import REPORT
from seusens.studies.arguments import Folder
from seusens.studies.saving import page_of, read_summary


def rebuild_report(run: Folder, out: Folder | None = None) -> Path:
    """Write report.html again from summary.json, into `out` or else the run's own folder."""
    page = page_of(read_summary(run))
    path = Path(run if out is None else out, REPORT)
    if path.exists() and not path.parent.samefile(run):
        raise InputError(f"{path} belongs to other results. Give --out a different folder.")
    write_text(path, page)
    return path
