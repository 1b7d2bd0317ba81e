import builtins
import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from formulaic import Formula

from seusens import InputError
from seusens.arithmetic import parse
from seusens.model.formula import design_matrix, formula_columns
from seusens.model.model import Model
from seusens.model.regression import regression_of
from seusens.model.spec import Spec
from tests.fuzzing import fuzz
from tests.zoo import design

CONDITIONS = pd.DataFrame(
    itertools.product([2.0, 0.5, 1.0, 3.0], ["small", "gpt", "big"], [0.9, 0.1], ["small", "gpt", "big"]),
    columns=["t", "m", "top p", "judge"],
)
ANY = design("features").conditions[0]
ALLOWED = [
    "t * m",
    "m:t + `top p`",
    "m:judge",
    "m / t",
    "(t + m + `top p`)**2 - t:m",
    "(t + m)^2",
    "2:t",
    "C(t) * m",
    "C(m) + I(judge)",
    "I(t**2) + I( t ** 2 ) + {1/t}",
    "I(-t // 2 + t % 2 * 1e-1 - `top p`)",
    "I(`t` + t * t)",
    "log(t) + log2(t + 1) + log10(`top p`) + exp(-t)",
    "center(t) * scale(`top p`) + I(center(t)**2)",
    "scale(t, False) + scale(`top p`, 1, 2)",
    "poly(t, 3) * m",
    "poly(log(t), 2, True)",
    "scale(poly(t, 2))",
    "I(t > 1) + I(t * (m == 'gpt')) + I('big' != judge)",
    "C(t >= 2) + C(m == judge) + C(2 * (`top p` < 0.5))",
    "C((t > 1) & (m == 'big') | ~(t <= 2))",
]


def fitted(formula):
    conditions = tuple(replace(ANY, covariates=row) for row in CONDITIONS.to_dict("records"))
    return regression_of("alpha", formula, Model(Spec(), conditions), None, published=True)


@pytest.mark.parametrize("formula", ALLOWED)
def test_the_matrix_is_the_one_that_python_would_give(formula):
    levels = {name: pd.Categorical(CONDITIONS[name], ["small", "gpt", "big"]) for name in ("m", "judge")}
    expected = Formula(formula).get_model_matrix(CONDITIONS.assign(**levels))
    regression = fitted(formula)
    assert regression.terms == tuple(expected.columns)
    assert regression.matrix == pytest.approx(expected.to_numpy(dtype=float), rel=1e-12)


def test_no_formula_reaches_eval(monkeypatch):
    fitted("t")  # importing runs code
    ran = []
    with monkeypatch.context() as patch:
        for name in ("eval", "exec"):
            patch.setattr(builtins, name, lambda *given, **_: ran.append(given))
        for formula in ALLOWED:
            fitted(formula)
    assert not ran


def test_a_name_in_backticks_leaves_labels_and_functions_as_written():
    matrix = design_matrix("I(`t` + (m == 'gpt')) + center(`t`)", CONDITIONS)
    assert list(matrix) == ["Intercept", "I(`t` + (m == 'gpt'))", "center(`t`)"]
    assert matrix.iloc[:, 1].tolist() == (CONDITIONS.t + (CONDITIONS.m == "gpt")).tolist()


def test_comparisons_add_up():
    steps = design_matrix("I((t > 0.5) + (t > 2))", CONDITIONS).iloc[:, 1]
    assert steps.tolist() == CONDITIONS.t.map({0.5: 0, 1: 1, 2: 1, 3: 2}).tolist()


def test_columns_come_in_the_order_named():
    assert formula_columns("m:center(t) + I(`top p` * (judge == 'x'))") == ["m", "t", "top p", "judge"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("I(t+9**9**9)", "not a finite number"),
        ("C(t+9**9**9)", "two or more groups"),
        ("C(log(t - 2))", "two or more groups"),
        ("I(t + (1 << 10**12))", "is not a column"),
        ("I(t + (m == 'a' * 10**12))", "needs numbers"),
        ("I(t + ('a' * 10**12 == 'b'))", "is not a column"),
        ("I(t + ('%999999999999d' % 1 == 'b'))", "is not a column"),
        ("I((t + 1)^2)", r"A power is \*\*"),
        ("log(t, t)", "is not a column"),
        ("(t+m)**50", "limit"),
        ("t**999999999999", "limit"),
        ("(t+m)**9**9", "whole number"),
        ("((t+m+judge)**7)**7", "limit"),
        ("(" + ":".join(f"x{i}" for i in range(260)) + "+t)**14", "products"),
        (
            "(" + "+".join(f"x{i}" for i in range(200)) + ")" + "".join(f":y{i}" for i in range(200)),
            "products",
        ),
        ("poly(t, 10**9)", "degree"),
        ("poly(t, 10**9, True)", "degree"),
        ("poly(poly(t, 50, True), 50, True)", "one column"),
        ("*".join(f"I(t+{i})" for i in range(40)), "500 terms"),
        (":".join(f"(I(t+{i})+I(t-{i}))" for i in range(40)), "500 terms"),
        (":".join(f"C(t+{i})" for i in range(40)), "8 factors"),
        (":".join(f"poly(t+{i}, 50)" for i in range(8)), "10,000 columns"),
        ("t+" * 5000 + "t", "2,000 characters"),
        ("I(t + open('M', 'w'))", "allows arithmetic"),
        ("I(t.to_csv('M'))", "allows arithmetic"),
        ("{[open('M', 'w') for _ in t]}", "is not a column"),
        ("I(t + (f'{open(chr(77), chr(119))}' == m))", "is not a column"),
        ("I(t + ('`' == open(chr(77), chr(119)) == '`'))", "allows arithmetic"),
    ],
    ids=lambda given: given[:30],
)
def test_code_and_unbounded_work_are_refused(formula, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        fitted(formula)
    assert not list(tmp_path.iterdir())


def test_mangled_formulas_end_in_a_matrix_or_our_error():
    def read(formula):
        assert np.isfinite(fitted(formula).matrix).all()

    fuzz(read, ALLOWED, InputError, 800)


def test_mangled_arithmetic_ends_in_numbers_or_our_error():
    def read(text):
        expression = parse(text, ["Loss ($)", "a-b"])
        columns = dict.fromkeys(expression.names, np.array([0, -1.5, np.nan]))
        assert expression.evaluate(columns.__getitem__, lambda *_: np.ones(3, dtype=bool)).dtype == float

    examples = [
        "p - width/2 + 1e-3 * #4",
        "-Loss ($) × (1 - 2 * (type == 'loss')) + a-b",
        "max(`a b`, 2)^2 % 3 // abs(log10(player.x)) >= sqrt(exp(.5))",
    ]
    fuzz(read, examples, InputError, 4000)
