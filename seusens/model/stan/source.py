"""A model's Stan program: m_0 as it stands, or the frame in family.stan with the model's parts put in."""

import re
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from seusens.model.parameters import ALPHA, Parameter
from seusens.model.parts.part import Adjustment, Part, UtilityPart
from seusens.model.priors import stan_prior
from seusens.model.spec import Spec

_PACKAGE = Path(__file__).parents[2]
STAN = next(place / "stan" for place in (_PACKAGE, _PACKAGE.parent) if (place / "stan").is_dir())
"""Inside the package in a wheel, and beside it in a checkout."""

_INCLUDE = re.compile(r"^[ \t]*#include[ \t]+(\S+)", re.MULTILINE)
_BLOCK = re.compile(r"^(\w+) \{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_PLACE = re.compile(r"^( *)// parts: (\w+)\n", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    name: str
    text: str


def source_of(spec: Spec) -> Source:
    """Models that differ only in their data or their priors' numbers have one text, and so one build."""
    if spec.is_m_0:
        return Source("m_0", _read(STAN / "m_0.stan"))
    likelihood = _blocks(STAN / "likelihood" / f"by_{'answer' if by_answer(spec) else 'menu'}.stan")
    pieces = [likelihood]
    for part in spec.parts:
        pieces += [
            *(_declaration(spec, part, spec.parameter(part, each)) for each in part.parameters),
            _own(part),
        ]
    pieces += [_slopes_declaration(spec, name) for name in spec.slopes]
    return Source(" + ".join(part.name for part in spec.parts), _filled(_read(STAN / "family.stan"), pieces))


def population_source(spec: Spec) -> Source:
    """With the subjects integrated out, the parts give only their priors."""
    parameters = (*[ALPHA] * (not spec.regression), *spec.parameters_of(Part), *spec.slopes.values())
    pieces = [_trait_declaration(parameter) for parameter in parameters]
    return Source("population", _filled(_read(STAN / "population.stan"), pieces))


def _filled(text: str, pieces: list[dict[str, str]]) -> str:
    def block(place: re.Match[str]) -> str:
        joined = "".join(piece.get(place[2], "") for piece in pieces)
        return _filled(textwrap.indent(joined, place[1]), pieces)

    return _PLACE.sub(block, text)


def by_answer(spec: Spec) -> bool:
    """Whether a part needs the likelihood that takes each distinct answer apart."""
    return any(_own(part).keys() & {"lead", "answer"} for part in spec.parts)


@cache
def _read(file: Path) -> str:
    return _INCLUDE.sub(lambda found: _read(STAN / found[1]), file.read_text(encoding="utf-8"))


@cache
def _blocks(file: Path) -> dict[str, str]:
    return {name: textwrap.dedent(body) for name, body in _BLOCK.findall(_read(file))}


def _own(part: Part) -> dict[str, str]:
    return _blocks(part.stan_file or STAN / "parts" / f"{part.name}.stan")


def _declaration(spec: Spec, part: Part, parameter: Parameter) -> dict[str, str]:
    """A parameter is sampled as `NAME_free`. One with no dimensions of its own is also there as `NAME`.

    That is a real or, for a trait, a vector over the `n` choosers. An adjustment's is a vector over the
    `units`, and `NAME_own` has every unit's unbounded values, end to end.
    """
    if isinstance(part, UtilityPart):
        return _trait_declaration(parameter)
    name, bound = parameter.name, parameter.support.stan.format
    data, prior = _prior(parameter)
    declared = f"vector[{name}_size] {name}_free;\n"
    if not isinstance(part, Adjustment):
        own = f"real {name} = {bound(f'{name}_free[1]')};\n"
    else:
        data += f"int {name}_entries;\n" + f"array[{name}_entries] int {name}_at;\n" * spec.adjustments_vary
        own = f"vector[{name}_entries * units] {name}_own = {_of_units(spec, name)};\n"
        own += f"vector[units] {name} = {bound(f'{name}_own')};\n" * (not parameter.dims)
    return {"data": data, "parameters": declared, "priors": prior + own}


def _of_units(spec: Spec, name: str) -> str:
    """An adjustment's unbounded values for each unit, end to end."""
    if name in spec.regressed:
        level = f"rep_matrix({name}_free, units) + ({name}_X * {_slopes(name)})'"
    elif not spec.adjustments_vary:
        return f"{name}_free"
    elif spec.regression:
        level = f"to_matrix({name}_free, {name}_entries, C)[:, chooser_condition]"
    else:
        level = f"rep_matrix({name}_free, units)"
    subjects = "chooser_subject" if spec.regression else ":"
    effects = f" + subject_effect[{subjects}, {name}_at]'" * spec.adjustments_vary
    return f"to_vector({level}{effects})"


def _slopes(name: str) -> str:
    """As a matrix of terms by entries."""
    return f"(to_matrix({name}_slopes, {name}_size, {name}_terms)')"


def _slopes_declaration(spec: Spec, name: str) -> dict[str, str]:
    """`NAME_X` has the covariates of each chooser or unit, and `NAME_subject_X` each subject's means."""
    slopes, is_trait = spec.slopes[name], any(each.name == name for each in spec.traits)
    data, prior = _prior(slopes, slopes.name)
    data += f"int {name}_terms;\nmatrix[{'curves' if is_trait else 'units'}, {name}_terms] {name}_X;\n"
    blocks = {"data": data, "slopes": f"vector[{slopes.name}_size] {slopes.name};\n", "priors": prior}
    if is_trait:
        level = f"level += {name}_subject_X * {_slopes(name)}[:, t - {name}_at[1]];"
        blocks |= {
            "data": f"{data}matrix[P, {name}_terms] {name}_subject_X;\n",
            "level": f"if (t > {name}_at[1] && t <= {name}_at[1] + {name}_size) {{\n  {level}\n}}\n",
            "traits": f"traits[:, {name}_at] = traits[:, {name}_at] + {name}_X * {_slopes(name)};\n",
        }
    return blocks


def _trait_declaration(parameter: Parameter) -> dict[str, str]:
    name, (data, prior) = parameter.name, _prior(parameter)
    picked = f"vector[{name}_size] {name}_free = trait[{name}_at];\n"
    one = f"vector[n] {name} = {parameter.support.stan.format(f'traits[:, {name}_at[1]]')};\n"
    several = f"matrix[n, {name}_size] {name}_free = traits[:, {name}_at];\n"
    return {
        "data": f"{data}array[{name}_size] int {name}_at;\n",
        "priors": f"if ({name}_size > 0) {{\n  {picked}  {prior}}}\n",
        "utility": several if parameter.dims else one,
    }


def _prior(parameter: Parameter, variable: str = "") -> tuple[str, str]:
    """Its data, and its statement."""
    name = parameter.name
    data = f"int {name}_size;\nint {name}_given;\nvector[{name}_given] {name}_prior;\n"
    return (
        data,
        f"target += {stan_prior(parameter.prior, 1)[0]}({variable or f'{name}_free'}, {name}_prior);\n",
    )
