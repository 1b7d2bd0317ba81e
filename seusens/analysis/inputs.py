"""What was read and what was fitted, as a summary states them."""

import numpy as np

from seusens.data.account import Account, Tally
from seusens.model.plan import Plan
from seusens.summaries.fit import (
    InputAccount,
    ModelSummary,
    RowCounts,
)


def describe_input(account: Account) -> InputAccount:
    def counts(of: Tally) -> RowCounts:
        return {
            "total": of.total,
            "answered": of.answered,
            "missing": of.missing,
            "skipped": dict(of.skipped),
        }

    return {
        "rows": counts(account.rows),
        "trials": counts(account.trials) if account.trials else None,
        "choices": account.choices,
        "subjects": account.subjects,
        "used": list(account.used),
        "unused": list(account.unused),
        "assumed": list(account.assumed),
        "lines": account.lines,
    }


def describe_model(plan: Plan) -> ModelSummary:
    spec, models = plan.spec, plan.adjusted or plan.plain
    own = [prizes for model in plan.plain if (prizes := model.rules[0].prizes) is not None]
    prizes = np.unique(np.concatenate(own)).tolist() if own else None
    return {
        "name": spec.name,
        "beliefs": spec.beliefs,
        "consequences": len(prizes) if prizes else spec.consequences,
        "prizes": prizes,
        "scale": plan.scale,
        "features": list(plan.plain[0].conditions[0].feature_names) if spec.infers_beliefs else [],
        "standardised": plan.standardised,
        "utility": spec.utility,
        "loss_aversion": spec.loss_aversion,
        "alpha_prior": str(spec.alpha_prior),
        "priors": {name: str(prior) for model in models for name, (prior, _) in model.priors.items()},
        "adjustments": list(dict.fromkeys(term for model in models for term in model.spec.adjustments)),
        "subjects": any(model.spec.subjects for model in models),
        "adjustments_vary": any(m.spec.adjustments and m.spec.adjustments_vary for m in models),
        "formula": spec.formulas.get("alpha"),
        "formulas": models[0].spec.formulas,
    }
