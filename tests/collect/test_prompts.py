import pytest

from seusens.collecting.wording import describe_menu
from seusens.errors import InputError
from seusens.study_file.design_tables import Branch
from seusens.study_file.style import Style


@pytest.mark.parametrize(
    ("branches", "words"),
    [
        ([(-5, 0.7, 0.7), (1e6, 0.3, 0.3)], "30% chance of winning $1000000; 70% chance of losing $5"),
        ([(2.5, 1 / 3, 1 / 3), (0, 2 / 3, 2 / 3)], "33.33% chance of winning $2.5; 66.67% chance of nothing"),
        (
            [(9, 1e-6, 1e-6), (0, 1 - 1e-6, 1 - 1e-6)],
            "0.0001% chance of winning $9; 99.9999% chance of nothing",
        ),
        ([(4, 1, 1)], "100% chance of winning $4"),
        ([(4, 0, 0.6)], "unknown chance, between 0% and 60%, of winning $4"),
    ],
)
def test_lotteries_in_words(branches, words):
    lottery = tuple(Branch(*branch) for branch in branches)
    assert describe_menu([lottery], Style(), "${}".format) == {lottery: words}


def test_conditions_are_crossed_and_reach_the_request_or_the_prompt(questions):
    asked = questions(
        conditions='model = ["a", "b"]\npersona = ["bold", "careful"]\ntemperature = 1',
        prompt='system = "You are {{ persona }}."\nlabels = "numbers"\nprize = "{{ outcome }} points"',
        request='grammar = "root ::= [{{ labels | join }}]"',
    )
    assert len(asked) == 48
    assert asked[-1].request == {"model": "b", "temperature": 1, "grammar": "root ::= [123]"}
    assert asked[-1].messages[0] == {"role": "system", "content": "You are careful."}
    assert "\n3: 90% chance of winning 10 points; 10% chance of nothing\n" in asked[-1].prompt
    assert "Reply with the number" in asked[-1].prompt


def test_texts_replace_the_default_words_and_stay_text(questions, tmp_path):
    (tmp_path / "texts.csv").write_text('Alternative,Text\nsmall,"{{ 7 * 7 }}, <b> & co"\n')
    design = 'choices = "design.csv"\ntexts = "texts.csv"'
    with pytest.raises(InputError, match=r"medium|large"):
        questions(design=design)
    prompt = questions(design=design + '\nlotteries = "lotteries.csv"')[0].prompt
    assert "A: {{ 7 * 7 }}, <b> & co\nB: 50% chance of winning $20" in prompt


def test_every_question_gets_its_own_seed(questions):
    def seeds(seed):
        return [question.request["seed"] for question in questions(request=f'model = "m"\nseed = {seed}')]

    assert seeds(1) == seeds(1) and len({*seeds(1), *seeds(2)}) == 48


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"prompt": 'user = "{{ menus }}"'}, "prompt.user: 'menus' is undefined"),
        ({"prompt": 'user = "{{ menu"'}, "prompt.user: line 1"),
        ({"prompt": 'user = "{{ menu.__class__ }}"'}, "unsafe"),
        ({"prompt": "user = \"{{ '%c' % 55357 }}\""}, "surrogates not allowed"),
        ({"prompt": 'user = "Choose."'}, "does not show the options"),
        ({"conditions": "temprature = [0, 1]"}, "'temprature' would change nothing"),
        ({"request": ""}, "names no model"),
        ({"promt": ""}, r"study.toml: unknown key promt \(did you mean prompt\?\)"),
        ({"endpoint": "Timeout = 3"}, r"unknown key endpoint.Timeout \(did you mean timeout"),
        ({"endpoint": 'concurrency = "4"'}, "endpoint.concurrency: should be a valid integer"),
        ({"endpoint": "concurrency ="}, "is not TOML.*line 10"),
        ({"design": 'choices = "design.csv"\ntexts = "design.csv"\nrepeats = 2'}, "repeats has no effect"),
        ({"design": 'choices = "absent.csv"'}, "design.choices: there is no file .*absent.csv"),
        ({"design": 'choices = "design.csv"'}, "give lotteries, texts or features"),
        ({"conditions": "temperature = [1, 1.0]"}, "conditions.temperature: a level is listed twice"),
        ({"conditions": "temperature = []"}, "conditions.temperature: give a number"),
        ({"conditions": "trial = [1, 2]"}, "'trial' cannot name a condition"),
        ({"conditions": 'model = "n"'}, "model is in both"),
        ({"request": "n = 3"}, "request.n cannot be set"),
        ({"prompt": 'answer_pattern = "A|B"'}, "exactly one group"),
        ({"prompt": 'answer_pattern = "(A{99999999999999999999})"'}, "not a regular expression"),
        ({"prompt": "structured = true", "request": "response_format = {}"}, "Keep one"),
        ({"conditions": "".join(f"c{i} = [1, 2, 3]\n" for i in range(40))}, "more than 1,000,000 questions"),
    ],
)
def test_a_faulty_study_gets_one_clear_error(questions, sections, cause):
    with pytest.raises(InputError, match=cause):
        questions(**sections)


@pytest.mark.parametrize("name", ["api_key", "api_key_env"])
def test_a_key_pasted_into_the_study_is_refused_without_being_repeated(questions, name):
    with pytest.raises(InputError, match="api_key_env") as error:
        questions(endpoint=f'{name} = "made-up-0123"')
    assert "made-up" not in str(error.value)


def test_a_design_as_a_spreadsheet_saves_it_without_problems_or_positions(questions, tmp_path):
    (tmp_path / "design.csv").write_text(
        "\ufeffTrial;Alternative\r\n7;large\r\n8;small\r\n7;SMALL\r\n;\r\n8;large\r\n", encoding="utf-8"
    )
    asked = [(q.trial, q.problem, [option.alternative for option in q.options]) for q in questions()[:2]]
    assert asked == [("7", "P1", ["large", "small"]), ("8", "P1", ["small", "large"])]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,p,small,3", "'small', twice in one trial"),
        ("1,p,medium,2", "'2', twice in one trial"),
        ("1,p,medium,", "'position' is empty"),
        ("1,q,medium,3", "'q', unlike earlier"),
        ("1,p,huge,3", "neither a lottery nor a text"),
        ("2,p,medium,1", "offers one alternative"),
    ],
)
def test_a_faulty_design_is_refused_by_its_row(questions, tmp_path, row, cause):
    (tmp_path / "design.csv").write_text(
        f"trial,problem,alternative,position\n1,p,small,1\n1,p,large,2\n{row}"
    )
    with pytest.raises(InputError, match=f"design.csv, (row|line) 4.*{cause}"):
        questions()
