"""Which label each position of a menu gets."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from seusens.collecting.questions import digest
from seusens.errors import InputError
from seusens.study_file.design_tables import Trial
from seusens.study_file.style import Style


def labels_for(trial: Trial, style: Style, turn: int) -> list[str]:
    count = len(trial.alternatives)
    if style.labels == "numbers":
        labels = [str(number) for number in range(1, count + 1)]
    else:
        labels = list(ascii_uppercase if style.labels == "letters" else style.labels.split(","))[:count]
    if len(labels) < count:
        raise InputError(
            f"Trial {trial.name} has {count} options, and only {len(labels)} labels. "
            'Give more, or set labels = "numbers".'
        )
    if style.label_order == "balanced":
        return labels[turn:] + labels[:turn]
    return labels[::-1] if style.label_order == "reversed" else labels


def label_turns(trials: Sequence[Trial]) -> list[int]:
    """How far each trial's labels are rotated, so that a label goes with neither a position nor an option.

    All orders of a problem share a rotation, so its options trade labels as they trade positions. An order
    that is asked again takes the next. Trials that are added at the end change no earlier one.
    """
    problems_met: Counter[int] = Counter()
    askings: Counter[tuple[str, tuple[str, ...]]] = Counter()
    starts: dict[tuple[str, int], int] = {}
    turns = []
    for trial in trials:
        size, order = len(trial.alternatives), (trial.problem, trial.alternatives)
        if (trial.problem, size) not in starts:
            block, place = divmod(problems_met[size], size)
            # Shuffled in each block of problems: plain turns would keep step with a design that alternates.
            starts[trial.problem, size] = sorted(range(size), key=lambda turn: digest([block, turn]))[place]
            problems_met[size] += 1
        turns.append((starts[trial.problem, size] + askings[order]) % size)
        askings[order] += 1
    return turns
