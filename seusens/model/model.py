"""A model on the conditions that are fitted together: its parameters and their joint prior."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seusens.data.choice_set import ChoiceSet
from seusens.model.parameters import ALPHA, BETA, GAMMA, SIGMA, SUBJECT_EFFECT, SUBJECT_SD, Parameter, Params
from seusens.model.parts.part import Adjustment, SensitivityPart, UtilityPart
from seusens.model.priors import Chi, Prior, Shape
from seusens.model.rule import Rule
from seusens.model.spec import Spec
from seusens.model.subjects import Columns, effect_columns, effect_names

_SUBJECT_SPREAD = 0.5  # the likeliest sd among subjects, as a share of a large one


@dataclass(frozen=True, eq=False)
class Model:
    """One condition, or several joined by `spec.regression`."""

    spec: Spec
    conditions: tuple[ChoiceSet, ...]

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        sizes = sum(int(c.menu_sizes @ c.answers) for c in self.conditions)
        mean_size = sizes / sum(c.n_choices for c in self.conditions)
        return tuple(Rule.of(self.spec, condition, mean_size) for condition in self.conditions)

    @property
    def subjects(self) -> np.ndarray:
        return self.conditions[0].subjects

    @cached_property
    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """The condition and the chooser of each pair of these that has trials, in order."""
        choosers = [np.unique(rule.chooser) for rule in self.rules]
        return np.repeat(np.arange(len(choosers)), list(map(len, choosers))), np.concatenate(choosers)

    @cached_property
    def effect_columns(self) -> Columns:
        sizes = {name: size for part in self.spec.parts for name, size in part.sizes(self).items()}
        shapes = {x.name: tuple(sizes[dim] for dim in x.dims) for x in self.spec.parameters_of(Adjustment)}
        return effect_columns(self.spec, shapes)

    @cached_property
    def subject_scales(self) -> dict[str, float]:
        """A large sd among subjects, by the name of what varies."""
        return {
            name: parameter.large_sd
            for parameter, columns in self.effect_columns.items()
            for name in effect_names(parameter, len(columns))
        }

    @property
    def subject_sd_prior(self) -> Chi:
        degrees = (each.sd_degrees for each, columns in self.effect_columns.items() for _ in columns)
        return Chi(tuple(scale * _SUBJECT_SPREAD for scale in self.subject_scales.values()), tuple(degrees))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        spec = self.spec
        listed = [
            replace(ALPHA, prior=None if spec.regression else spec.alpha_prior),
            *[SIGMA] * bool(spec.regression and spec.regression.scatter),
            *[GAMMA] * bool(spec.regression),
            *spec.parameters_of(SensitivityPart),
            *[BETA] * spec.infers_beliefs,
            *spec.parameters_of(UtilityPart),
            *[replace(SUBJECT_SD, prior=self.subject_sd_prior), SUBJECT_EFFECT] * spec.subjects,
            *spec.parameters_of(Adjustment),
            *spec.slopes.values(),
        ]
        return {parameter.name: parameter for parameter in listed}

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Of the parameters' dimensions."""
        spec = self.spec
        sizes = {
            "consequence": spec.consequences,
            "increment": spec.consequences - 1,
            "feature": len(self.conditions[0].feature_names),
            "term": len(spec.regression.terms) if spec.regression else 0,
            "trait": len(self.subject_scales),
            "subject": len(self.subjects),
        } | {name: size for part in spec.parts for name, size in part.sizes(self).items()}
        for name, slopes in spec.slopes.items():
            moved = self.parameters[name]
            entries = sizes[moved.dims[0]] - moved.support.lost if moved.dims else 1
            sizes[slopes.dims[0]] = (len(spec.regressed[name].terms) - 1) * entries
        return sizes

    def shape(self, parameter: Parameter) -> Shape:
        """Of one draw."""
        return (
            *[len(self.conditions)] * parameter.per_condition,
            *(self.sizes[dim] for dim in parameter.dims),
        )

    def free_shape(self, parameter: Parameter) -> Shape:
        """Of one draw, on the unbounded scale."""
        shape = self.shape(parameter)
        return (*shape[:-1], shape[-1] - parameter.support.lost) if shape else ()

    @cached_property
    def priors(self) -> dict[str, tuple[Prior, Shape]]:
        """The prior and shape of every parameter that does not hang on another."""
        return {name: (each.prior, self.shape(each)) for name, each in self.parameters.items() if each.prior}

    def without_absent_subjects(self) -> "Model":
        present = np.unique(np.concatenate([choices.subject for choices in self.conditions]))
        renumbered = tuple(
            replace(c, subject=np.searchsorted(present, c.subject), subjects=c.subjects[present])
            for c in self.conditions
        )
        return replace(self, conditions=renumbered)

    def draw_prior(self, rng: np.random.Generator, draws: int) -> Params:
        params = {name: prior.draw(rng, (draws, *shape)) for name, (prior, shape) in self.priors.items()}
        if regression := self.spec.regression:
            params["gamma"] = rng.normal(regression.mean, regression.scale, (draws, len(regression.terms)))
            params["alpha"] = self.draw_alpha(params, rng)
        if self.spec.subjects:
            sd = params["subject_sd"]
            params["subject_effect"] = rng.normal(0, sd[:, None], (draws, len(self.subjects), sd.shape[1]))
        return params

    def draw_alpha(self, params: Params, rng: np.random.Generator) -> np.ndarray:
        """Of each condition, given its regression."""
        regression = self.spec.regression
        assert regression is not None
        level = params["gamma"] @ regression.matrix.T
        return rng.lognormal(level, params["sigma"][:, None]) if regression.scatter else np.exp(level)

    def log_prior(self, params: Params) -> Params:
        """Each parameter's log prior density, up to a constant: (draws,). An α that γ fixes has none."""
        terms = {name: prior.log_density(params[name]) for name, (prior, _) in self.priors.items()}
        if regression := self.spec.regression:
            terms["gamma"] = _log_normal(params["gamma"], regression.mean, regression.scale)
            if regression.scatter:
                log_alpha, level = np.log(params["alpha"]), params["gamma"] @ regression.matrix.T
                terms["alpha"] = _log_normal(log_alpha, level, params["sigma"][:, None]) - log_alpha
        if "subject_effect" in params:
            terms["subject_effect"] = _log_normal(params["subject_effect"], 0, params["subject_sd"][:, None])
        return {name: term.reshape(len(term), -1).sum(axis=1) for name, term in terms.items()}

    def unbounded_log_prior(self, params: Params) -> np.ndarray:
        """Of all the parameters together, on the scales on which they are sampled: (draws,)."""
        terms = self.log_prior(params)
        jacobians = (self.parameters[name].support.log_jacobian(params[name]) for name in terms)
        return np.sum([*terms.values(), *(x.reshape(len(x), -1).sum(axis=1) for x in jacobians)], axis=0)

    def slopes(self, params: Params, name: str) -> np.ndarray:
        """Of this parameter's formula: (draws, terms but the intercept, its free entries)."""
        slopes = params[self.spec.slopes[name].name]
        return slopes.reshape(len(slopes), len(self.spec.regressed[name].terms) - 1, -1)

    def for_condition(self, params: Params, index: int) -> Params:
        """The parameters as `rules[index]` takes them, with their formulas worked out.

        Each is that of a subject with the condition's mean covariates, and `subject_effect` has all the rest.
        Where covariates account for some of that, their share is `explained_effect`.
        """
        own = {name: x[:, index] if self.parameters[name].per_condition else x for name, x in params.items()}
        for name, regression in self.spec.regressed.items():
            support, shift = (
                self.parameters[name].support,
                regression.matrix[index, 1:] @ self.slopes(params, name),
            )
            own[name] = support.bound(
                support.free(own[name]) + (shift if own[name].ndim > 1 else shift[:, 0])
            )
        if (explained := self.explained_effects(params, index)) is not None:
            own |= {"subject_effect": own["subject_effect"] + explained, "explained_effect": explained}
        return own

    def explained_effects(self, params: Params, index: int) -> np.ndarray | None:
        """(draws, subjects, traits): what their covariates add to the effects of a condition's subjects."""
        found = [(self.slopes(params, each.parameter), each) for each in self.spec.regressions]
        if self.spec.regression and "gamma" in params:
            found.append((params["gamma"][:, 1:, None], self.spec.regression))
        columns, explained = {each.name: at for each, at in self.effect_columns.items()}, None
        for slopes, regression in found:
            if regression.departures is not None:
                explained = np.zeros_like(params["subject_effect"]) if explained is None else explained
                explained[..., columns[regression.parameter]] = regression.departures[index, :, 1:] @ slopes
        return explained

    def log_likelihood(self, params: Params) -> np.ndarray:
        """Of all the choices together: (draws,)."""
        each = [r.total_log_likelihood(self.for_condition(params, i)) for i, r in enumerate(self.rules)]
        return np.sum(each, axis=0)

    def simulate(self, params: Params, rng: np.random.Generator) -> "Model":
        """The same model on new answers, drawn from the first draw of `params`."""
        answered = (rule.simulate(self.for_condition(params, i), rng) for i, rule in enumerate(self.rules))
        return replace(self, conditions=tuple(answered))


def _log_normal(x: np.ndarray, mean: np.ndarray | float, sd: np.ndarray) -> np.ndarray:
    return -0.5 * ((x - mean) / sd) ** 2 - np.log(sd)
