"""What clearly differs among conditions, in a headline and in tables."""

from collections.abc import Callable
from typing import Final

from seusens.phrases import counted, quantity_noun
from seusens.report.fit.words import joined_with_and
from seusens.report.numbers import number, percent, probability, span, two_places
from seusens.report.tables import Rows, doubt
from seusens.summaries.differences import Difference
from seusens.summaries.fit import PlanSummary

_SHARES = ("lapse", "repetition", "reversals", "dominated", "answered")


def headline(plan: PlanSummary) -> str:
    """For each quantity that differs, its clearest pair. Runs of the first format compared only α."""
    if "compared" not in plan:
        return ""
    if not (compared := plan["compared"]):
        return "There are too many conditions to compare them pair by pair."
    two, total = len(plan["conditions"]) == 2, sum(compared.values())
    allowing = f", allowing for the {total:,} comparisons made" * (total > 1)
    by_quantity: dict[str, list[Difference]] = {}
    for each in plan["differences"]:
        by_quantity.setdefault(each["quantity"], []).append(each)
    if not by_quantity:
        subject = "The two conditions do not" if two else "No two conditions"
        names = ", ".join(map(_noun, compared)).rpartition(", ")
        return f"{subject} clearly differ in {' or '.join(filter(None, names[::2]))}{allowing}."
    clauses = []
    for quantity, found in by_quantity.items():
        pairs = counted(len({(each["a"], each["b"]) for each in found}), "pair")
        which = "" if two else f"{pairs}: " if len(found) == 1 else f"{pairs}, most clearly "
        clauses.append(f"{_noun(quantity)} ({which}{_contrasted(found[0])})")
    rest = " No clear difference in α." * ("alpha" in compared and "alpha" not in by_quantity)
    return f"What clearly differs{allowing}: {joined_with_and(clauses)}.{rest}"


def _noun(quantity: str) -> str:
    return "the answers to the same problems" if quantity == "reversals" else quantity_noun(quantity)


def _style(quantity: str) -> Callable[[float], str]:
    if quantity in _SHARES or quantity.endswith("captured"):
        return percent
    return number if quantity in ("alpha", "omega") else two_places


def _contrasted(found: Difference) -> str:
    a, b = map(_style(found["quantity"]), found["values"])
    if found["quantity"] == "reversals":
        return f"{a} reverse between “{found['a']}” and “{found['b']}”, against {b} among repeats"
    of = f"the utility of {found['prize']:g} is " if "prize" in found else ""
    return (
        f"{of}{a} in “{found['a']}” against {b} in “{found['b']}”{', unreliable' * (not found['reliable'])}"
    )


def clear(plan: PlanSummary) -> Rows:
    rows = [
        [
            (f"utility of {each['prize']:g}" if "prize" in each else quantity_noun(each["quantity"]))
            + doubt(each["reliable"]),
            each["a"],
            each["b"],
            *map(_style(each["quantity"]), each["values"]),
            probability(each["p_value"]),
        ]
        for each in plan["differences"]
        if each["quantity"] != "reversals"
    ]
    return ["Quantity", "A", "B", "In A", "In B", "p, allowing for all comparisons"], rows


def reversals(plan: PlanSummary) -> Rows:
    keys: Final = ("between", "among_repeats", "excess")
    clearly = {(each["a"], each["b"]) for each in plan["differences"] if each["quantity"] == "reversals"}
    rows = [
        [
            each["a"],
            each["b"],
            f"{each['n_problems']:,}",
            *(span(each[key], percent) if key in each else "n/a" for key in keys),
            "yes" if (each["a"], each["b"]) in clearly else "no" if "excess" in each else "no repeats",
        ]
        for each in plan["reversals"]
    ]
    return ["A", "B", "Problems", "Between A and B", "Among repeats", "Excess", "Clear"], rows
