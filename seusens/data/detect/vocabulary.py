"""What columns are usually called."""

import re

import numpy as np

from seusens.data.mapping import Offer, Term
from seusens.data.spelling import name_key, read_number
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import listing

Stem = tuple[str, ...]
"""The words of a column's name, less those that name its option."""

_ALTERNATIVE = "alt altid alternativeid option optionid item itemid lottery lotteryid"
_NAMES = {
    # Each role's own name comes first and wins. Among the others, two in one file are a question.
    "subject": "subject subj subjid subjectid sub subid subjectnr subjectnumber participant participantid "
    "partid pid respondent respondentid respid person personid individual workerid userid prolificpid",
    "trial": "trial trialid trialnumber trialnum trialno trialnr trialindex chid obs obsid observation "
    "situation task taskid choiceid choiceset case caseid",
    "problem": "problem problemid gameid menuid",
    "alternative": f"alternative {_ALTERNATIVE}",
    "label": f"alternative {_ALTERNATIVE} id name label",
    "position": "position pos slot",
    "chosen": "chosen choice ischosen chose selected picked response y",
    "choice": "choice chosen response answer selected selection picked chose resp decision y",
    "menu": "menu options alternatives items choiceset offered shown order",
    "available": "available avail av availability",
    "count": "count counts nchosen timeschosen frequency freq votes",
    "share": "share rate proportion choicerate",
    "choice probability": "choiceprobability choiceprob",
    "total": "total",
    "outcome": "outcome prize payoff amount value x consequence",
    "p": "p probability prob chance pr percent",
    "p_low": "plow pmin plower problow probmin probabilitylow lower",
    "p_high": "phigh pmax pupper probhigh probmax probabilityhigh upper",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}

PROBABILITY = {"p", "pr", "prob", "probs", "probability", "chance", "pct", "percent"}
OUTCOME = {"x", "o", "out", "outcome", "prize", "payoff", "pay", "payout", "amount", "amt", "value", "val"}
OUTCOME |= {"reward", "money", "magnitude", "mag"}
BRANCH = {"h", "l", "hi", "lo", "high", "low", "gain", "loss", "win", "lose"}
_FIRST_BRANCH = {"1", "gain", "win", "h", "hi", "high"}
FILLER = {"lottery", "option", "opt", "gamble", "alt", "alternative", "of"}
ANSWER = {"choice", "chosen", "chose", "answer", "response", "selected", "picked"}
RISKY = {"gamble", "risky", "risk", "lottery", "accept", "accepted"}
SURE = {"sure", "safe", "cert", "certain", "reject", "rejected"}
LOSS = {"loss", "lose", "losses"}
SUMMARY = ("total", "sum", "mean", "average", "avg", "median", "sd", "stdev", "min", "max", "overall")

# Words by which a column that is not used raises a question, or is spared one. Its values decide otherwise.
WHO = {"subject", "subj", "sub", "participant", "respondent", "person", "worker", "user", "player", "id"}
TIMING = {
    "rt",
    "rts",
    "reaction",
    "latency",
    "onset",
    "timestamp",
    "elapsed",
    "dwell",
    "fixation",
    "ms",
    "msec",
}
BYSTANDER = TIMING | {"time", "duration", "date", "seconds", "created", "age", "gender", "sex", "confidence"}
SPREAD = {"sd", "std", "se", "variance"}
REPEAT = {"rep", "repeat", "repetition", "replicate", "replication", "presentation", "sample", "draw", "seed"}
STRETCH = {"block", "run", "round", "page", "list", "batch", "part", "trial", "session", "item", "question"}


def find(table: Table, role: str, *, among: list[str] | None = None) -> str | None:
    """The one column that goes by a name of this role."""
    names = table.names if among is None else among
    found = [name for name in names if name_key(name) == NAMES[role][0]]
    found = found or [name for name in names if name_key(name) in NAMES[role]]
    if len(set(found)) > 1 and role == "label":
        return min(found, key=lambda name: NAMES[role].index(name_key(name)))
    if len(set(found)) > 1:
        fix = "Rename one" if role in ("outcome", "p", "p_low", "p_high") else f"Give --map {role}=COLUMN"
        raise InputError(f"{table.name}: any of {listing(found)} could be the {role}. {fix}.")
    return found[0] if found else None


def is_index(name: str) -> bool:
    """Whether this is what pandas or R calls a column of row numbers."""
    return bool(re.fullmatch(r"|Unnamed: \d+|\.\.\.\d+|index|rownames", name))


def fill_lottery(offer: Offer, columns: dict[Stem, str]) -> None:
    """Pair columns such as `x1` and `p1`, or read prizes from names such as `p_100`, unless mapped."""
    outcomes: dict[Stem, str] = {}
    chances: dict[Stem, str] = {}
    # Columns named only by a number are probabilities of that prize, unless probabilities are named too.
    named = any(PROBABILITY & set(stem) for stem in columns)
    for stem, name in columns.items():
        branch = tuple(word for word in stem if word not in PROBABILITY | OUTCOME | FILLER)
        if len(branch) > 1 or not all(word in BRANCH or word[-1].isdigit() for word in branch):
            continue
        if PROBABILITY & set(stem) or (branch and not named and not (OUTCOME | BRANCH) & set(stem)):
            kind = chances
        elif OUTCOME & set(stem) or branch:
            kind = outcomes
        else:
            continue
        if kind.setdefault(branch, name) != name:
            return
    leading = [key for key in outcomes if _FIRST_BRANCH & set(key)]
    unpaired = leading and (() not in chances or len(chances) == 1)
    result = name_key(outcomes.get((), "")) in ("outcome", "payoff")
    if len(outcomes) > 1 and (unpaired or result or len(outcomes) > 2):
        outcomes.pop((), None)  # beside the others, this may be the one that came about
    if () in chances and () not in outcomes and len(chances) == 1 and outcomes:
        # A lone `p` belongs to the gain, or to the first outcome, by a convention that has no rival.
        chances = dict.fromkeys(leading[:1], chances[()])
    paired = sorted(outcomes, key=lambda key: key not in chances)
    prizes: list[Term] = [outcomes[key] for key in paired]
    if not outcomes and len(chances) > 1 and all(chances):
        numbers = [read_number(key[0].replace(",", ".")) for key in chances]
        counting = sorted(numbers) in ([*range(len(numbers))], [*range(1, len(numbers) + 1)])
        headed = not named and all(re.search(r"(^|\s)\W?[-\d.,]+\W?$", name) for name in chances.values())
        prizes = [] if np.isnan(numbers).any() or (counting and not headed) else [*numbers]
    elif not chances.keys() <= outcomes.keys():
        return
    elif len(outcomes) == len(chances) == 1:
        prizes.append(0)  # an amount with some probability, and otherwise nothing
    if offer.outcomes and (offer.probabilities or offer.p_low):
        return
    offer.outcomes = offer.outcomes or prizes
    if not offer.probabilities and not offer.p_low:
        offer.probabilities = [chances[key] for key in (paired or chances) if key in chances]
