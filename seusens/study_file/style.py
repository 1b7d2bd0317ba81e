"""The built-in ways to word and label a menu. None of them changes what is on offer."""

import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationInfo, field_validator

from seusens.study_file.section import Section

STYLES = {
    "wording": ("percentages", "frequencies", "losses", "two_stage"),
    "outcome_order": ("best_first", "worst_first", "likeliest_first"),
    "labels": ("letters", "numbers"),
    "label_order": ("fixed", "reversed", "balanced"),
}
_OWN_LABELS = re.compile(r"[A-Z](,[A-Z])+|[1-9]\d{0,4}(,[1-9]\d{0,4})+")  # all that a reply is read for


class Style(Section):
    wording: str = "percentages"
    outcome_order: str = "best_first"
    labels: str = "letters"
    label_order: str = "fixed"

    @field_validator(*STYLES, mode="before")
    @classmethod
    def _is_built_in(cls, given: Any, info: ValidationInfo) -> str:
        return style_named(str(info.field_name), given)


def style_named(key: str, given: object) -> str:
    """The one spelling of a value of `key`."""
    if isinstance(given, str):
        name, labels = re.sub(r"[\s-]+", "_", given.strip().lower()), re.sub(r"\s", "", given).upper()
        if name in STYLES[key]:
            return name
        if key == "labels" and _OWN_LABELS.fullmatch(labels):
            if len(set(labels.split(","))) <= labels.count(","):
                raise ValueError("should name each label once")
            return labels
    own = ', or your own letters or numbers, as in "K,M,R"' if key == "labels" else ""
    raise ValueError(f"should be one of {', '.join(STYLES[key])}{own}")


def is_style(key: str, given: object) -> bool:
    with suppress(ValueError):
        return key in STYLES and bool(style_named(key, given))
    return False
