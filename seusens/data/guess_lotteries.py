"""The lottery of each option of a wide table, from the names of its columns."""

from dataclasses import replace

from seusens.data import vocabulary
from seusens.data.catalog import resolve
from seusens.data.mapping import Mapping
from seusens.data.spelling import name_key, words
from seusens.data.table import Table
from seusens.data.vocabulary import BRANCH, FILLER, OUTCOME, PROBABILITY, RISKY, SURE, Stem
from seusens.errors import InputError
from seusens.phrases import quoted


def add_lotteries(
    mapping: Mapping, table: Table, free: list[str], columns: dict[str, dict[Stem, str]]
) -> None:
    owned = {column for stems in columns.values() for column in stems.values()}
    sure = sure_column(free)
    shared = {words(name): name for name in free if name not in owned and name != sure}
    chances = {stem: name for stem, name in shared.items() if PROBABILITY & set(stem)}
    prizes = {stem: name for stem, name in shared.items() if OUTCOME & set(stem) and stem[-1].isdigit()}
    drafts = {}
    for name, option in mapping.options.items():
        key, own = name_key(name), columns[name]
        inherited = [] if key in SURE and len(own) < 2 else mapping.outcomes
        draft = drafts[name] = replace(option, outcomes=option.outcomes or inherited)
        if key in RISKY and not any(set(stem) & (OUTCOME | BRANCH) for stem in own):
            own = shared | own
        elif not any(PROBABILITY & set(stem) for stem in own) and key not in SURE:
            own = chances | own
        elif not any(set(stem) & (OUTCOME | BRANCH) for stem in own):
            own = prizes | own
        vocabulary.fill_lottery(draft, own)
        if key in SURE and not draft.outcomes and not draft.probabilities:
            draft.outcomes = [sure or 0]
        elif key in RISKY and len(draft.outcomes) == 1 and not draft.probabilities:
            draft.outcomes.append(0)
        elif (
            len(draft.outcomes) == 2
            and draft.outcomes[1] == 0
            and key not in RISKY
            and not option.probabilities
        ):
            # A probability that names no option may belong to the other alone.
            draft.probabilities = [term for term in draft.probabilities if term not in chances.values()]
    if any(len(draft.outcomes) > 1 or draft.probabilities for draft in drafts.values()):
        mapping.options.update(drafts)


def sure_column(free: list[str]) -> str | None:
    found = [
        n
        for n in free
        if set(words(n)) - OUTCOME - FILLER in ({w} for w in ("sure", "safe", "cert", "certain"))
    ]
    return found[0] if len(found) == 1 else None


def reject_unread(mapping: Mapping, table: Table, unmapped: list[str]) -> None:
    """Stop where a column says that the lotteries are not what the mapped columns alone make them."""
    terms = [
        t for o in (mapping, *mapping.options.values()) for t in (*o.outcomes, *o.probabilities, *o.p_low)
    ]
    used = {column.name for term in terms if (column := resolve(table, term)[1])}
    for name in unmapped if used else []:
        if PROBABILITY & set(words(name)) and name not in used and "id" not in words(name):
            raise InputError(
                f"{table.name}: {quoted(name)} seems to be a probability, and nothing says of what. "
                f"Give each option's outcomes and probabilities with --mapping or --map."
            )
    if {"ha", "hb"} <= set(map(name_key, used)):  # the layout of the Choice Prediction Competitions
        for name in ("LotNumA", "LotNumB"):
            if column := table.find(name):
                column.reject(
                    ~column.among({"1"}),
                    f"so the high outcome is only the mean of a further lottery. Give --where {name}=1.",
                )
        if (column := table.find("Amb")) and not any(option.p_low for option in mapping.options.values()):
            column.reject(column.flags(), "so B's probabilities were hidden. Give --where Amb=False.")
