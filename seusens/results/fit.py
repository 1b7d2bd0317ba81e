"""The result of a fit, and the folder that it is saved in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from seusens.analysis.fits import Role
from seusens.data.choice_set import Source
from seusens.errors import InputError
from seusens.files import write_json, write_text
from seusens.report.fit import fit_page, words
from seusens.results.folder import REPORT, SUMMARY, replacing_results
from seusens.results.folder.manifest import digest
from seusens.results.result import Result
from seusens.results.saving import digests_in, read_summary, reading_saved
from seusens.sampling.posterior import Posterior
from seusens.settings import Folder
from seusens.summaries.fit import FitSummary

if TYPE_CHECKING:
    from xarray import DataTree


@dataclass(frozen=True, eq=False, repr=False)
class FitResult(Result[FitSummary]):
    fits: Mapping[Role, Posterior]

    @property
    def posteriors(self) -> tuple[Posterior, ...]:
        """Every fit: plain before adjusted, and anchored before inferred."""
        return tuple(self.fits[role] for role in sorted(self.fits))

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(Source(**source) for source in self.summary["provenance"]["inputs"])

    @property
    def passed(self) -> bool:
        """Whether the leading model converged and passed its checks in every condition."""
        return self.summary["passed"]

    @property
    def requirements_met(self) -> bool:
        """Whether the scores meet all that `require` asked of them."""
        return all(outcome["passed"] for outcome in self.summary.get("requirements", []))

    def scores(self) -> pd.DataFrame:
        """A row for each condition and score, as counted from the answers, with its 90% interval."""
        rows = [
            {"condition": condition["label"], "score": name, **interval}
            for condition in self.summary["conditions"]
            for name, interval in condition.get("scores", {}).items()
        ]
        return pd.DataFrame(rows, columns=["condition", "score", "median", "q05", "q95"])

    def table(self) -> pd.DataFrame:
        """A row for each condition and model, with α's median and 90% interval.

        Where `unbounded`, only `q05` is the data's: the median and `q95` come from the prior.
        """
        rows = [
            {"beliefs": plan["model"]["beliefs"], "condition": condition["label"], "model": name}
            | {"n_choices": condition["n_choices"], "alpha": fit["alpha"]["median"]}
            | {key: fit["alpha"][key] for key in ("q05", "q95", "reliable", "unbounded")}
            | {key: fit[key]["median"] for key in ("p_best", "captured_share")}
            for plan in words.plans_of(self.summary)
            for condition in plan["conditions"]
            for name, fit in (("plain", condition), ("adjusted", condition.get("adjusted")))
            if fit
        ]
        return pd.DataFrame(rows)

    def to_arviz(
        self, condition: object = None, *, adjusted: bool = False, inferred: bool = False
    ) -> "DataTree":
        """One fit's draws, with ψ, η and the pointwise log-likelihood derived in full, however large."""
        from seusens.results.datatree import to_datatree

        plan = self.summary.get("inferred", self.summary) if inferred else self.summary
        fits = {c["label"]: c.get("adjusted") if adjusted else c for c in plan["conditions"]}
        files = {label: fit.get("draws") if fit else None for label, fit in fits.items()}
        if len(set(files.values())) > 1 and str(condition) not in files:
            raise InputError(f"Name a condition: one of {', '.join(map(repr, files))}.")
        if not (file := files.get(str(condition), next(iter(files.values())))):
            raise InputError("This run has no adjusted model.")
        return to_datatree(self.fits[next(role for role in self.fits if role.file == file)], float("inf"))

    def save(self, out: Folder) -> Path:
        """Write report.html, summary.json and the draws. Returns the report's path."""
        from seusens.results.storage import save_posterior

        with replacing_results(out, "fit") as scratch:
            for role, posterior in self.fits.items():
                save_posterior(posterior, scratch / role.file, self.summary["provenance"])
            stored = {
                "fits": [list(role) for role in self.fits],
                "files": sorted(p.name for p in scratch.iterdir()),
            }
            write_text(scratch / REPORT, fit_page(self.summary))
            write_json(scratch / SUMMARY, {**self.summary, **stored})
        return Path(out, REPORT)

    def _headline(self) -> str:
        return f"{words.headline(self.summary)} {words.trust(self.summary)[1]}"

    def __repr__(self) -> str:
        return self.table().to_string(index=False, float_format="{:.3g}".format)


class _SavedFits(Mapping[Role, Posterior]):
    """Reads each fit when it is first asked for."""

    def __init__(self, folder: Path, roles: list[Role]) -> None:
        self._folder, self._roles = folder, roles
        self._digests = digests_in(folder)  # now, as another fit may replace the files before they are read
        self._read: dict[Role, Posterior] = {}

    def __getitem__(self, role: Role) -> Posterior:
        from seusens.results.storage import open_posterior

        if role not in self._roles:
            raise KeyError(role)
        if role not in self._read:
            draws = self._folder / Role(*role).file
            for path in (draws, draws.with_suffix(".npz")):
                with reading_saved(path):
                    current = digest(path)
                if self._digests.get(path.name) not in (None, current):
                    raise InputError(
                        f"{path} is damaged, or has changed since the fit. Restore it, or fit again."
                    )
            with reading_saved(f"{draws} or its .npz"):
                self._read[role] = open_posterior(draws)
        return self._read[role]

    def __iter__(self) -> Iterator[Role]:
        return iter(self._roles)

    def __len__(self) -> int:
        return len(self._roles)


Run = Folder | FitResult


def open_run(run: Run) -> FitResult:
    """The fit that was saved in this folder. One that is open already is returned as it is."""
    if isinstance(run, FitResult):
        return run
    summary = read_summary(run)
    if summary["command"] != "fit":
        raise InputError(f"{run} holds the results of `seusens {summary['command']}`, and not of a fit.")
    with reading_saved(Path(run, SUMMARY)):
        roles = [Role(*map(int, role)) for role in summary["fits"]]
        result = FitResult(summary, _SavedFits(Path(run), roles))
        if not roles or result.table().empty:
            raise ValueError("it lists no fits")
    return result
