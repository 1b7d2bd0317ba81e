"""Tables with a row for each trial and a group of columns for each option."""

from dataclasses import replace

import numpy as np

from seusens.data import probabilities
from seusens.data.arrays import any_in_row, pack
from seusens.data.catalog import Catalog, Trials, read_items
from seusens.data.choice_set import EMPTY
from seusens.data.layouts import answers, offers, switching
from seusens.data.mapping import Mapping, Offer
from seusens.data.probabilities import Branches
from seusens.data.spelling import NOT_AVAILABLE, label_keys
from seusens.data.table import Table
from seusens.data.terms import amounts
from seusens.errors import InputError
from seusens.phrases import listing, quoted


def read_wide(table: Table, mapping: Mapping) -> Trials:
    options = mapping.offers
    many = len(mapping.choice) > 1 or mapping.choice_is == "switch"
    row = "problem" if mapping.answers == "subjects" else "subject" if many else "trial"
    notes = [f"One row for each {row}, with the options {listing(options)}."]
    offered = np.column_stack([_offered(table, option, len(options) > 2) for option in options.values()])
    counts = _counts(table, mapping, options, offered, notes)
    keep = answers.real_choices(table, offered, counts)
    tally = answers.tally_of(table, any_in_row(counts), keep)
    unanswered = table.take(~any_in_row(counts))
    table, offered, counts = table.take(keep), offered[keep], counts[keep]

    names = list(dict.fromkeys(feature for option in options.values() for feature in option.features))
    menus, parts = np.full(offered.shape, EMPTY), list[Catalog]()
    for slot, (name, option) in enumerate(options.items()):
        items, part = read_items(table.take(offered[:, slot]), option, name, names, notes)
        menus[offered[:, slot], slot] = items + sum(len(each.labels) for each in parts)
        if names and not option.features and part.lotteries:
            part = replace(part, features=np.full((len(part.labels), len(names)), np.nan))
        parts.append(part)
    if not names and len({part.lotteries is None for part in parts}) > 1:
        bare = next(name for name, part in zip(options, parts, strict=True) if not part.lotteries)
        raise InputError(
            f"{table.name}: option {quoted(bare)} has no lottery. Give --map options.{bare}.outcomes=..."
        )

    ordered = np.full(len(table), bool(mapping.ordered))
    if any(option.position for option in options.values()):
        shown = _shown(table, options, offered)
        ordered = ~any_in_row(np.isnan(shown))
        order = np.argsort(shown, axis=1, kind="stable")
        offered, menus, counts = (
            np.take_along_axis(each, order, axis=1) for each in (offered, menus, counts)
        )
    menus, counts = pack(offered, menus, counts)
    rows = np.broadcast_to(np.flatnonzero(keep)[:, None], menus.shape)
    return Trials(table, menus, counts, ordered, _concatenate(parts), unanswered, rows, tally, notes)


def _offered(table: Table, option: Offer, optional: bool) -> np.ndarray:
    """By its availability column. Without one, an `optional` option is absent if blank."""
    if option.available:
        return offers.availability(table, option)
    if option.alternative and optional:
        return ~table[option.alternative].among(NOT_AVAILABLE - {"none"})
    return offers.is_described(table, option) if optional else np.ones(len(table), bool)


def _shown(table: Table, options: dict[str, Offer], offered: np.ndarray) -> np.ndarray:
    """Each option's position. Of two options, one's position gives the other's."""
    given = {name: offers.positions(table, each.position) for name, each in options.items() if each.position}
    if len(given) < len(options):
        place = next(iter(given.values()))
        lacking = next(other for other in options if other not in given)
        places = set(place[~np.isnan(place)])
        if len(options) > 2 or not (places <= {1, 2} or places <= {1, 3}):  # right is 3, after the middle
            table.refuse(
                f"option {quoted(lacking)} has no position. Give --map options.{lacking}.position=COLUMN. "
                f"One column is enough only for two options, where it holds 1 and 2, or left and right."
            )
        given[lacking] = np.where(place == 1, 2, place * 0 + 1)
    shown = np.where(offered, np.column_stack([given[name] for name in options]), np.inf)
    ascending = np.sort(shown, axis=1)
    if (tied := any_in_row((ascending[:, 1:] == ascending[:, :-1]) & np.isfinite(ascending[:, 1:]))).any():
        table.fail(tied.argmax(), "two options have the same position.")
    return shown


def _counts(
    table: Table, mapping: Mapping, options: dict[str, Offer], offered: np.ndarray, notes: list[str]
) -> np.ndarray:
    shares = any(option.share is not None for option in options.values())
    terms = [option.share if shares else option.count for option in options.values()]
    rest = np.array([term is None for term in terms])
    if not rest.all():
        if rest.sum() > 1:
            raise InputError(
                f"{table.name}: give a {'share' if shares else 'count'} for all options but one."
            )
        held = f"{'shares' if shares else 'counts'} of many answers"
        notes.append(f"Each row holds {'choice probabilities' if mapping.gives_probabilities else held}.")
        given = amounts(table, [np.nan if term is None else term for term in terms])
        return answers.tallies(table, given, offered, rest if rest.any() else None, mapping, shares, notes)
    if not mapping.choice:
        return answers.first_slot(offered)

    if mapping.choice_is == "switch":
        return switching.chosen_options(table, mapping, notes).astype(float)

    choice = table[mapping.choice[0]]
    codes = [set(label_keys(option.code)) for option in mapping.options.values()]
    if all(codes):
        if sum(map(len, codes)) > len(set().union(*codes)):
            raise InputError(f"{table.name}: two options have the same code.")
        chosen = np.column_stack([choice.among(code) for code in codes])
        meanings = ", ".join(
            f"{' or '.join(option.code)} for {name}" for name, option in mapping.options.items()
        )
        notes.append(f"Answers are {meanings}.")
        expected = f"the code of an option ({meanings})"
    elif mapping.choice_is == "label" and all(option.alternative for option in options.values()):
        labels = [table[option.alternative or ""] for option in options.values()]
        answer = choice.keys
        named = np.column_stack([each.keys == answer for each in labels])
        chosen = answers.first_slot(offered & named) > 0
        expected = "an alternative of this trial"
    else:
        seen = sorted(set(choice.distinct) - answers.no_answer(mapping))
        example = ",".join(f"{name}=?" for name in options)
        numbers = len(seen) > len(options) == 2 and all(value.isdigit() for value in seen)
        labelled = all(option.alternative for option in options.values())
        raise InputError(
            f"{table.name}: {quoted(choice.name)} holds {listing(seen, 6)}, and nothing says which option "
            f"each stands for. Give --codes {example}, with a value for each ?."
            + (" If it names the alternative, give --map choice_is=label." if labelled else "")
            + (" If it is the row of a price list, give --map choice_is=switch." if numbers else "")
        )
    answers.reject_unmatched(choice, ~any_in_row(chosen), mapping, expected)
    return chosen.astype(float)


def _concatenate(parts: list[Catalog]) -> Catalog:
    features = [part.features for part in parts if part.features is not None]
    lotteries = [part.lotteries or Branches(*np.zeros((3, len(part.labels), 1))) for part in parts]
    return Catalog(
        np.concatenate([part.labels for part in parts]),
        np.vstack(features) if features else None,
        parts[0].feature_names,
        probabilities.concatenate(lotteries) if any(part.lotteries for part in parts) else None,
    )
