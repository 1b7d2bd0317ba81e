"""A formula to its terms and its matrix, within limits on their size.

formulaic expands the terms and lays out the matrix, but only from columns that `factors.py` has computed.
Left to itself it would run a factor as Python, and a formula may come from a file that someone else wrote.
"""

import ast
import math
import re
import warnings
from functools import cache
from typing import Any

import pandas as pd

from seusens.errors import InputError
from seusens.model.factors import factor_columns, factor_values, is_categorical
from seusens.phrases import quoted

LONGEST = 2000  # characters
MOST_TERMS = 500
MOST_FACTORS = 8  # in one term
MOST_COLUMNS = 10_000  # with every level of every term counted
_QUOTED = r"""'[^']*'|"[^"]*"|`(?P<name>[^`]+)`"""
_MOST_PRODUCTS = 300_000  # formulaic expands (a + b) ** n through all 2ⁿ sequences


def formula_columns(formula: str) -> list[str]:
    """The columns that a formula uses, in the order in which it names them."""
    named = {name for factor in _factors(_terms(formula)) for name in factor_columns(factor)}
    if not named:
        raise InputError(
            f"--formula {quoted(formula)} names no column. Try one such as 'temperature * model'."
        )
    return sorted(named, key=lambda name: (formula.find(name), name))


def design_matrix(formula: str, covariates: pd.DataFrame) -> pd.DataFrame:
    """A row for each of `covariates`, and a named column for each coefficient."""
    from formulaic.errors import FormulaicError

    terms = _terms(formula)
    computed = {factor.expr: factor_values(factor, covariates) for factor in _factors(terms)}
    widths = {
        name: values.nunique() if is_categorical(values) else values.size // len(covariates)
        for name, values in computed.items()
    }
    if sum(math.prod(widths.get(f.expr, 1) for f in term.factors) for term in terms) > MOST_COLUMNS:
        raise _too_large(formula, f"{MOST_COLUMNS:,} columns")
    for factor in _factors(terms):
        factor.eval_method = "lookup"
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = pd.DataFrame(index=covariates.index)
            return pd.DataFrame(terms.get_model_matrix(rows, context=computed, na_action="ignore"))
    except (FormulaicError, ValueError, OverflowError) as error:
        raise _unreadable(formula, error) from None


def _factors(terms: Any) -> list[Any]:
    return [factor for term in terms for factor in term.factors if factor.eval_method.value != "literal"]


def _terms(formula: str) -> Any:
    from formulaic import Formula, SimpleFormula

    if len(formula) > LONGEST:
        raise _too_large(formula, f"{LONGEST:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            _check_expansion(formula, _parser().get_ast(formula))
            terms = Formula(formula, _parser=_parser())
    except InputError:
        raise
    except Exception as error:  # on bad text formulaic lets out errors of many kinds, even StopIteration
        raise _unreadable(formula, error) from None
    if not isinstance(terms, SimpleFormula):
        raise InputError("--formula takes at most one parameter on its left, as in 'rho ~ arm + age'.")
    if any(term.degree > MOST_FACTORS for term in terms):
        raise _too_large(formula, f"{MOST_FACTORS} factors in a term")
    return terms


@cache
def _parser() -> Any:
    from formulaic.parser import DefaultFormulaParser
    from formulaic.parser.algos import tokenize

    class Parser(DefaultFormulaParser):
        def get_tokens_from_formula(self, formula: str, **options: Any) -> Any:
            # formulaic puts backticks back by replacing text, so with `t` it turns 'gpt' into 'gp`t`'.
            written = {token.source_start: token.token for token in tokenize(formula)}
            tokens = list(super().get_tokens_from_formula(formula, **options))
            for token in tokens:
                if token.kind is token.Kind.PYTHON:
                    token.token = _tidied(written[token.source_start])
            return tokens

    return Parser()


def _tidied(factor: str) -> str:
    """In Python's own spacing, so that a factor has one name however it is written."""
    names: dict[str, str] = {}

    def hidden(found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0]
        key = f"{'_' * len(factor)}{len(names)}"  # longer than any name in it
        names[key] = names[found["name"]] = found[0]
        return f" {key} "

    tree = ast.parse(re.sub(_QUOTED, hidden, factor).strip(), mode="eval")
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and (node not in called or len(node.id) > len(factor)):
            node.id = names.get(node.id, node.id)
    return ast.unparse(tree)


def _check_expansion(formula: str, tree: Any) -> None:
    """Count the terms and the work of finding them, before any is found."""
    products = 0

    def count(node: Any) -> tuple[int, int]:
        """At most how many terms, and how many factors in one. A product costs as much as its factors."""
        nonlocal products
        if not hasattr(node, "operator"):
            return 1, 1
        sizes, degrees = zip(*map(count, node.args), strict=True)
        symbol, size, degree = node.operator.symbol, sum(sizes), max(degrees)
        if symbol in ("**", "^"):
            exponent = getattr(node.args[1], "token", "")
            if not exponent.isdecimal():
                raise InputError(
                    "In --formula, terms can be raised only to a whole number, as in (a + b)**2."
                )
            power = min(int(exponent), _MOST_PRODUCTS + 1)
            products += degree * power * sizes[0] ** min(power, 64)
            size = sum(math.comb(sizes[0], k + 1) for k in range(min(power, sizes[0])))
            degree *= min(power, sizes[0])
        elif symbol not in ("+", "-"):
            if symbol in (":", "*"):
                size = math.prod(sizes) + (size if symbol == "*" else 0)
            degree = sum(degrees)
            products += degree * size
        if products > _MOST_PRODUCTS:
            raise _too_large(formula, f"{_MOST_PRODUCTS:,} products in expanding it")
        if size > MOST_TERMS:
            raise _too_large(formula, f"{MOST_TERMS} terms")
        return size, degree

    count(tree)


def _too_large(formula: str, limit: str) -> InputError:
    return InputError(f"--formula {quoted(formula)} is past the limit of {limit}.")


def _unreadable(formula: str, error: Exception) -> InputError:
    cause = str(error).partition("\n")[0][:200] or "an operator lacks its terms."
    return InputError(f"--formula {quoted(formula)} cannot be read: {cause}")
