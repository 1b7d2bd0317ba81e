import json

import psutil
import pytest

from seusens.collecting import sandbox, templates
from seusens.errors import InputError


@pytest.fixture
def prompt_of(questions):
    return lambda template: questions(prompt=f"user = {json.dumps(template)}")[0].prompt


@pytest.mark.parametrize(
    "template",
    [
        "{% for o in options %}\n{{ o.label }}\n{% endfor %}\nGo",
        "{% for o in options %}\r\n{{ o.label }}{% if o.lottery[0].outcome > 99 %}!{% endif %}\r\n"
        "{% endfor %}\r\nGo",
        "{% for o in options %}\n{{ o.label }}{% endfor %}\nGo",
        "{% for o in options %}{{ o.label }}{# note #}\n{% endfor %}\n{# note #}\nGo",
        "{% for o in options -%}\n  {{ o['label'] }}{% if true +%}\n{% endif %}{% endfor %}"
        "G{% if true -%}\no{% endif %}",
    ],
)
def test_a_tag_neither_joins_lines_nor_leaves_an_empty_one(prompt_of, template):
    assert prompt_of(template) == "A\nB\nGo"


@pytest.mark.parametrize(
    "template",
    [
        "{{ 9**9**9 }}",
        "{{ 9**(9**9) }}",
        "{% for i in range(10**12) %}{% endfor %}",
        "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}",
        "{% for i in range(99999) %}{% for j in range(99999) %}{{ menu }}{% endfor %}{% endfor %}",
        "{{ 'x' * 10**15 }}",
        "{{ menu * 20000 }}",
        "{{ menu | center(10**9) }}",
        "{{ '%1000000000d' % 1 }}",
        "{{ [0] | batch(10**10, 0) | list | length }}",
        "{{ 1 | round(-1000000000) }}",
        "{% set n = namespace(s='x') %}{% for i in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
        "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(60) }}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        pytest.param("{{ " + "(" * 5000 + " }}", id="deep"),
    ],
)
def test_a_template_that_takes_too_much_is_refused_and_leaves_no_process(prompt_of, monkeypatch, template):
    monkeypatch.setattr(sandbox, "_MOST_SECONDS", 0.2)
    with pytest.raises(
        InputError, match=r"The template prompt.user: .*(too much|too big|more than|recursion)"
    ):
        prompt_of("{{ menu }}" + template)
    assert not [child for child in psutil.Process().children() if "sandbox_tasks" in str(child.cmdline())]


def test_prompts_that_are_too_long_only_together_are_refused(prompt_of, monkeypatch):
    monkeypatch.setattr(templates, "_MOST_CHARACTERS_IN_ALL", 100_000)
    with pytest.raises(InputError, match="characters in all"):
        prompt_of("{{ menu * 100 }}")


def test_a_template_cannot_reach_python_through_a_format_string(prompt_of):
    with pytest.raises(InputError, match="unsafe"):
        prompt_of("{{ ('{0.__class__}' | attr('format'))(menu) }}")
