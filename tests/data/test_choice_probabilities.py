import pytest

from seusens.data.load import load
from seusens.data.tables import to_tables
from seusens.errors import InputError

LOTTERIES = "alternative,outcome,p\nsure,4,1\nrisky,10,0.5\nrisky,0,0.5\n"
LONG = """trial,alternative,choice_probability
1,sure,0.25
1,risky,0.75
2,sure,1
2,risky,0
3,sure,
3,risky,
"""


@pytest.fixture
def read(saved):
    return lambda text, **mapping: load(saved(text), lotteries=saved(LOTTERIES, "l.csv"), mapping=mapping)


@pytest.mark.parametrize(
    ("text", "mapping"),
    [
        (LONG, {}),
        (LONG.replace("choice_probability", "Choice Probability").replace(",", ";").replace(".", ","), {}),
        (LONG.replace("0.25", "25%").replace("0.75", "75%").replace("sure,1", "sure,100%"), {}),
        (LONG.replace("0.25", "0.1").replace("0.75", "0.3"), {}),  # the rest fell on no label
        (LONG.replace("choice_probability", "q"), {"share": "q", "total": "None"}),
        (
            "left,right,q\nsure,risky,0.25\nsure,risky,1\nsure,risky,\n",
            {
                "total": "none",
                "options": {"a": {"alternative": "left", "share": "q"}, "b": {"alternative": "right"}},
            },
        ),
    ],
)
def test_probabilities_need_no_total(read, text, mapping):
    dataset = read(text, **mapping)
    for (choices,) in (dataset.conditions, load(**to_tables(dataset)).conditions):
        assert (choices.are_probabilities, choices.n_choices, choices.n_missing) == (True, 2, 1)
        assert choices.counts.ravel().tolist() == pytest.approx([0.25, 0.75, 1, 0])


def test_shares_of_real_answers_are_not_taken_for_probabilities(read):
    assert not read(LONG, total=4).conditions[0].are_probabilities
    with pytest.raises(InputError, match=r"needs the number of answers.*total.*none"):
        read(LONG.replace("choice_probability", "share"))


@pytest.mark.parametrize(
    ("text", "mapping", "cause"),
    [
        (LONG.replace("0.25", "0.5"), {}, "row 2.*sum to 1.25"),
        (LONG.replace("0.25", "-1.39").replace("0.75", "-0.29"), {}, "row 2.*negative"),
        (LONG.replace("choice_probability", "count"), {"total": "none"}, "use the key share"),
    ],
)
def test_what_cannot_be_probabilities_is_refused(read, text, mapping, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **mapping)
