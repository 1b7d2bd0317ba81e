"""Which utility curve a fit uses: the one asked for, or the freest that the design can identify."""

from dataclasses import replace

from seusens.data.choice_set import ChoiceSet
from seusens.errors import InputError
from seusens.model.identification import Identification, identify
from seusens.model.model import Model
from seusens.model.options import MOST_CONSEQUENCES, ModelOptions
from seusens.model.parts.crra import RHO_OF_POSITIVE_PRIZES
from seusens.model.priors import LogNormal, Normal, parse_prior
from seusens.model.spec import Spec

MOST_PRIZES_FOR_DEFAULT_ORDERED = 6

Groups = list[tuple[ChoiceSet, ...]]


def choose_utility(
    spec: Spec, groups: Groups, options: ModelOptions, *, lotteries_given: bool
) -> tuple[Spec, list[str], list[str]]:
    """The spec with its utility settled, why each richer one was passed over, and any caution about it."""
    if spec.infers_beliefs:
        wants_money = (
            options.utility not in (None, "ordered") or options.loss_aversion or options.utility_prior
        )
        beside_stated = lotteries_given and spec.beliefs == "inferred"
        if options.scale == "menu" and (options.model or not beside_stated):
            raise InputError("--scale menu needs a lottery for every alternative, and no --model.")
        if wants_money and not beside_stated:
            raise InputError(
                "Utility of money needs a lottery for every alternative (--lotteries). Inferred beliefs "
                "take ordered utilities."
            )
        return spec, [], []

    passed_over: list[str] = []
    candidates = _candidates(spec, groups, options)
    for candidate in candidates:
        each = [identify(model_of(candidate, group)) for group in groups]
        found, worst = min(
            zip(each, groups, strict=True),
            key=lambda pair: (pair[0].alpha, pair[0].determined - pair[0].unknowns),
        )
        if not found.alpha and any(other.alpha for other in each):
            # One poor condition must not change what α means in the others.
            raise InputError(
                f"Condition {worst[0].label!r} cannot identify α. {_shortfall(candidate, found)} Leave it "
                "out with --where, or give every condition a simpler --utility."
            )
        if found.alpha:
            caution = f"{_shortfall(candidate, found)} α is among them; the rest follow their prior."
            return candidate, passed_over, [caution] if found.determined < found.unknowns else []
        passed_over.append(f"{_shortfall(candidate, found)} So a simpler utility is used.")
    if found.determined == 0:
        raise InputError(
            f"Under {candidate.utility} utility, each menu's options have the same expected utility, so "
            "no answer says anything about α. Add menus whose options differ, or try --utility crra."
        )
    simpler = "--utility crra, cara or linear" if candidate.utility == "ordered" else "--utility linear"
    raise InputError(
        f"{_shortfall(candidate, found)} Any α fits as well as any other, given suitable utilities. Use "
        f"{simpler}{', leave out --loss-aversion' * candidate.loss_aversion}, or add menus that mix the "
        "prizes in other proportions, such as a second price list."
    )


def model_of(spec: Spec, group: tuple[ChoiceSet, ...]) -> Model:
    """Conditions that are fitted apart may each have their own prizes."""
    if spec.beliefs == "stated" and (lotteries := group[0].lotteries):
        spec = replace(spec, consequences=len(lotteries.prizes))
    return Model(spec, group)


def _shortfall(spec: Spec, found: Identification) -> str:
    return (
        f"With {spec.utility} utility there are {found.unknowns} unknowns, α included, and these menus "
        f"identify only {found.determined} combination{'s' * (found.determined != 1)} of them."
    )


def _candidates(spec: Spec, groups: Groups, options: ModelOptions) -> list[Spec]:
    prizes = [group[0].lotteries.prizes for group in groups if group[0].lotteries]
    most, worst = max(map(len, prizes)), min(x[0] for x in prizes)
    families = [options.utility] if options.utility else ["crra", "linear"]
    few_prizes = most <= MOST_PRIZES_FOR_DEFAULT_ORDERED
    if few_prizes and not (options.utility or options.loss_aversion or options.utility_prior):
        families.insert(0, "ordered")
    if options.utility == "ordered" and most > MOST_CONSEQUENCES:
        raise InputError(
            f"--utility ordered takes up to {MOST_CONSEQUENCES} prizes, and there are {most}. "
            "Use crra, cara or linear."
        )
    if options.loss_aversion and options.utility == "ordered":
        raise InputError("Ordered utilities are free already. For --loss-aversion, use linear, crra or cara.")
    if options.loss_aversion and not any(x[0] < 0 < x[-1] for x in prizes):
        raise InputError("--loss-aversion needs both gains and losses among the prizes of a condition.")

    spec = replace(spec, loss_aversion=options.loss_aversion)
    if worst > 0:
        spec = replace(spec, rho_prior=RHO_OF_POSITIVE_PRIZES)
    if text := options.utility_prior:
        if families[0] == "crra" and worst > 0 and text.strip().lower().startswith("normal"):
            spec = replace(spec, rho_prior=Normal(*parse_prior(text, "normal", "--utility-prior")))
        elif families[0] == "crra":
            spec = replace(spec, rho_prior=LogNormal(*parse_prior(text, "lognormal", "--utility-prior")))
        elif families[0] == "cara":
            spec = replace(spec, risk_aversion_prior=Normal(*parse_prior(text, "normal", "--utility-prior")))
        else:
            raise InputError("--utility-prior is for --utility crra or cara.")
    return [replace(spec, utility=family) for family in families]
