"""A model made ready for an engine, and the way back from Stan's draws to the model's parameters."""

import numpy as np

from seusens.model import supports
from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.stan.belief_pilot import BeliefPilot
from seusens.model.stan.data import family_data, m_0_data
from seusens.model.stan.layout import lay_out
from seusens.model.stan.pilot import run_pilot
from seusens.model.stan.source import source_of
from seusens.model.stan.start import family_starts, is_straightened, m_0_starts
from seusens.model.utility import from_traits


class Program:
    def __init__(self, model: Model) -> None:
        self.model, self.source = model, source_of(model.spec)
        layout = lay_out(model)
        self.pilot = run_pilot(model, layout)
        data, starts = (m_0_data, m_0_starts) if model.spec.is_m_0 else (family_data, family_starts)
        self.data = data(model, layout, self.pilot)
        self._starts = starts(model, self.pilot, self.data)

    @property
    def inv_metric(self) -> np.ndarray:
        return np.concatenate([(start.stride * start.width.ravel()) ** 2 for start in self._starts.values()])

    @property
    def knows_metric(self) -> bool:
        """Better than a warm-up would learn it, which takes the utilities' whole width for their stride."""
        spec = self.model.spec
        return is_straightened(self.data) and not (spec.subjects or spec.regression)

    def draw_start(self, rng: np.random.Generator) -> Params:
        return {name: start.draw(rng) for name, start in self._starts.items()}

    def end_of(self, values: Params, chain: int) -> Params:
        """A chain's last draw, to start from. Engines leave out variables of size 0 but want them back."""
        return {name: values[name][chain, -1] if name in values else np.zeros(0) for name in self._starts}

    def coordinates(self, values: Params) -> np.ndarray:
        """The sampled parameters, unbounded, as (chain, draw, coordinate)."""
        parts = []
        for name in filter(values.__contains__, self._starts):
            declared = self.model.parameters.get(name)
            x = (declared.support if declared else supports.REAL).free(values[name])
            parts.append(x.reshape(*x.shape[:2], int(np.prod(x.shape[2:]))))
        return np.concatenate(parts, axis=2)

    def params(self, values: Params, rng: np.random.Generator | None) -> Params:
        """From Stan's variables, a draw to a row. Without `rng`, the part of β that is not sampled is 0."""
        spec, draws = self.model.spec, len(values["log_alpha"])
        params = {"alpha": np.exp(values["log_alpha"]).reshape(draws, -1)}
        if spec.is_m_0:
            params["delta"] = values["delta"]
        else:
            params |= from_traits(spec, values.get("trait", np.zeros((draws, 0))))
        for name, parameter in self.model.parameters.items():
            if f"{name}_free" in values:
                free = values[f"{name}_free"].reshape(draws, *self.model.free_shape(parameter))
                params[name] = parameter.support.bound(free)
            elif name in values and name not in params:
                params[name] = values[name].reshape(draws, *self.model.shape(parameter))
        if spec.infers_beliefs:
            params["beta"] = self._beta(values, rng)
        return params

    def log_density(self, values: Params) -> np.ndarray:
        """What Stan's lp__ must be at these draws, up to a constant, by the NumPy model."""
        params = self.params(values, None)
        terms = [self.model.log_likelihood(params), self.model.unbounded_log_prior(params)]
        terms += [-(z[:, fit.basis.shape[1] :] ** 2) / 2 for z, fit in self._blocks(values)]
        return values["log_jacobian"] + sum(term.reshape(len(term), -1).sum(axis=1) for term in terms)

    def _blocks(self, values: Params) -> list[tuple[np.ndarray, BeliefPilot]]:
        """Each condition's z, padding included, with its pilot."""
        if not self.pilot.beliefs:
            return []
        z = values["z"].reshape(-1, self.data["B"], self.data["Q"], self.data["J"])
        return list(zip(z.swapaxes(0, 1), self.pilot.beliefs, strict=True))

    def _beta(self, values: Params, rng: np.random.Generator | None) -> np.ndarray:
        """β = (basis z T)ᵀ, plus a prior draw in the directions that no choice depends on."""
        betas = []
        for z, fit in self._blocks(values):
            basis = fit.basis
            reached = (z[:, : basis.shape[1]] @ values["T"]).swapaxes(1, 2)
            shape = (*reached.shape[:2], len(basis))
            prior = np.zeros(shape) if rng is None else rng.standard_normal(shape)
            replaced = (prior - prior.mean(axis=1, keepdims=True)) @ basis
            betas.append(prior + (reached - replaced) @ basis.T)
        return np.stack(betas, axis=1)
