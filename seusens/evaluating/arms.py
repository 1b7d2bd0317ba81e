"""Who is to be asked, from flags or a file of arms, joined with the battery into an ordinary study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seusens import arguments
from seusens.errors import InputError
from seusens.evaluating.battery.form import PROMPT, Form
from seusens.study_file.keys import Study
from seusens.study_file.reading import read_study
from seusens.toml_file import read_toml

_FLAGS = ("model", "base_url", "api_key_env", "request", "structured")
_OWN_PROMPT_KEYS = ("system", "structured", "answer_pattern", "read_cut_off")
_FIXED = "The battery is the same for all, so that scores can be compared. To vary it, use `seusens study`."


def study_of(asked: arguments.Evaluate, form: Form) -> Study:
    if asked.arms is not None and (flags := [name for name in _FLAGS if getattr(asked, name)]):
        raise InputError(f"--{flags[0].replace('_', '-')} is for a single arm. Put it in the file of arms.")
    given = _one_arm(asked) if asked.arms is None else asked.arms
    source = given if isinstance(given, Mapping) else Path(given)
    content = read_toml(source) if isinstance(source, Path) else source
    for key in ("design", "fit", "check"):
        if key in content:
            raise InputError(f"Arms to evaluate take no [{key}]. {_FIXED}")
    study = read_study(source, form.tables())
    prompts = [study.prompt, *(arm.prompt for arm in study.arms.values())]
    set_by_user = {key for prompt in prompts for key in prompt.model_fields_set} | {*study.style_conditions}
    if fixed := sorted(set_by_user - {*_OWN_PROMPT_KEYS}):
        raise InputError(f"Arms cannot set {fixed[0]}, only {', '.join(_OWN_PROMPT_KEYS)}. {_FIXED}")
    return study.model_copy(update={"prompt": study.prompt.model_copy(update={"user": PROMPT})})


def _one_arm(asked: arguments.Evaluate) -> dict[str, Any]:
    if asked.chooser is None and not (asked.model and asked.base_url):
        raise InputError("Say whom to ask: give --model and --base-url, or a file of arms.")
    content: dict[str, Any] = {
        "request": {**(asked.request or {}), **({"model": asked.model} if asked.model else {})},
        "prompt": {"structured": asked.structured},
    }
    if asked.base_url:
        content["endpoint"] = {"base_url": asked.base_url, "api_key_env": asked.api_key_env}
    return content


def label_of(study: Study, condition: Mapping[str, Any], chooser: object) -> str:
    """A study without arms or conditions goes by its model, or by its function."""
    levels = [str(x) if name in ("arm", "model") else f"{name} {x}" for name, x in condition.items()]
    name = study.request.get("model") or getattr(chooser, "__name__", type(chooser).__name__)
    return ", ".join(levels if {"arm", "model"} & {*condition} else [str(name), *levels])


def settings_of(study: Study, condition: Mapping[str, Any]) -> dict[str, Any]:
    """What a reader needs to ask this arm again."""
    arm = study.whole_arms[str(condition["arm"]) if study.arms else None]
    prompt = {key: value for key in _OWN_PROMPT_KEYS if (value := getattr(arm.prompt, key))}
    return {**arm.request, **{name: x for name, x in condition.items() if name != "arm"}, **prompt}
