"""The arguments of each command, from which its Python function and its flags are both made."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from seusens.progress import Progress, silent
from seusens.public import Arguments
from seusens.settings import (
    Batched,
    Chains,
    DataSettings,
    Flag,
    Folder,
    ModelSettings,
    Sampled,
    ScoreSettings,
    Seeded,
    StandardSetting,
)

if TYPE_CHECKING:
    from seusens.collecting.choosers import ChooserFunction
    from seusens.data.formats import Input
    from seusens.data.inputs import Choices
    from seusens.exact.markov import MDP, POMDP
    from seusens.exact.networks import DecisionNetwork
    from seusens.results.fit import Run
    from seusens.study_file.reading import StudySource

PRIOR_SIMS = 2000

_CHOICES = Flag(
    "CHOICES...",
    "Choices as CSV, TSV, Excel, Parquet, JSON, Stata, SPSS, R or Stan JSON. Several files are several "
    "conditions, unless the mapping's key 'file' makes them one table.",
    "repeated",
)
_OUT = Flag("DIR", "Folder for the results.")
_STUDY = Flag("STUDY", "The study's TOML file.")
_Out = Annotated[Folder | None, _OUT]
_Budget = Annotated[
    float | None, Flag("MONEY", "Stop before the log's calls cost more than this, at [prices].")
]
_TokenBudget = Annotated[
    int | None, Flag("N", "Stop before the log's calls use more tokens than this.", least=0)
]
_Keys = Mapping[str, Any] | None
_Numbers = str | float | Sequence[float] | None
_Sims = Annotated[int, Flag("N", "Number of simulations.", least=1, most=100_000)]
_Thorough = Annotated[bool, Flag("", "Sample each simulation for as long as `fit` does.")]


@dataclass(frozen=True)
class Load(DataSettings, Arguments):
    choices: Annotated["Input | Sequence[Input]", _CHOICES]
    _: KW_ONLY
    require_answers: bool = True


@dataclass(frozen=True, kw_only=True)
class Inspect(Load):
    show: Annotated[int, Flag("N", "Choices to print in words.", least=0)] = 3


@dataclass(frozen=True)
class Fit(Chains, ScoreSettings, ModelSettings, DataSettings, Arguments):
    choices: Annotated["Choices", _CHOICES]
    _: KW_ONLY
    controls: Annotated[bool, Flag("", "Also show how choosers of known kinds score on this design.")] = False
    title: Annotated[str | None, Flag("TEXT", "The report's title.")] = None
    out: _Out = None


@dataclass(frozen=True)
class OnDesign(Seeded, ModelSettings, DataSettings, Arguments):
    choices: Annotated["Choices | None", _CHOICES] = None
    _: KW_ONLY
    design: Annotated[_Keys, Flag("KEY=VALUE", "A key of the design, as in problems=100.", "keys")] = None
    out: _Out = None


@dataclass(frozen=True, kw_only=True)
class Check(OnDesign):
    adjusted: Annotated[bool, Flag("", "Check the adjusted model in place of the plain one.")] = False


@dataclass(frozen=True, kw_only=True)
class Prior(Check):
    rate: Annotated[_Numbers, Flag("LOW,HIGH", "Find the prior on α for this range of maximising rates.")] = (
        None
    )
    sims: _Sims = PRIOR_SIMS


@dataclass(frozen=True, kw_only=True)
class Validate(Batched, Check):
    sims: _Sims = 200
    thorough: _Thorough = False


@dataclass(frozen=True, kw_only=True)
class Recover(Validate):
    sims: _Sims = 100
    problems: Annotated[_Numbers, Flag("N,N,...", "Other numbers of problems. Default: half and twice.")] = (
        None
    )


@dataclass(frozen=True, kw_only=True)
class Sbc(Validate):
    near: Annotated["Run | None", Flag("RUN", "Calibrate near the posterior of this saved fit.")] = None
    rerun: Annotated[
        bool,
        Flag("", "Test a failure again on four times the simulations.", negated="Test a failure only once."),
    ] = True


@dataclass(frozen=True, kw_only=True)
class KnownChooser(OnDesign):
    utilities: Annotated[_Numbers, Flag("0,...,1", "The true utility of each consequence. Default: any.")] = (
        None
    )
    parameters: Annotated[
        _Keys, Flag("NAME=VALUES", "Any other true value, such as lapse=0.05 or rho=0.7.", "keys", name="set")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Simulate(KnownChooser):
    alpha: Annotated[_Numbers, Flag("A[,A...]", "The true α, or one for each condition.")] = None


@dataclass(frozen=True, kw_only=True)
class Power(Batched, KnownChooser):
    ratio: Annotated[float, Flag("R", "The effect: α at the last level over α at the first.")]
    alpha: Annotated[float, Flag("A", "The true α at the first level.")] = 30
    levels: Annotated[_Numbers, Flag("X,Y,...", "The conditions' levels. Default: the design's.")] = None
    conditions: Annotated[int | None, Flag("N", "Or this many, evenly spaced.")] = None
    within: Annotated[
        bool, Flag("", "The same subjects answer in every condition. Default: a group each.")
    ] = False
    target: Annotated[float, Flag("P", "The power wanted.")] = 0.8
    as_designed: Annotated[bool, Flag("", "Fit at the design's own size, and seek no other.")] = False
    sims: Annotated[
        int | None,
        Flag("N", "Studies to confirm by. Default: 100, or 40 with inferred beliefs.", least=5, most=100_000),
    ] = None
    thorough: _Thorough = False


@dataclass(frozen=True)
class Ppc(Sampled, Arguments):
    run: Annotated["Run", Flag("RUN", "A saved fit.")]
    _: KW_ONLY
    folds: Annotated[int, Flag("N", "Refits for held-out prediction, or 0 for none.", least=0)] = 5
    out: _Out = None


@dataclass(frozen=True)
class Compare(Sampled, Arguments):
    runs: Annotated[Sequence[Any], Flag("RUN...", "Folders of saved fits.", "repeated")]
    _: KW_ONLY
    rank_by: Annotated[
        str | None,
        Flag(
            "SCORE",
            "captured, ev_captured, standard_captured or alpha. Default: captured, where there is one.",
        ),
    ] = None
    standard: StandardSetting = None
    theories: Annotated[
        bool,
        Flag("", "Fit expected utility, probability weighting and contextual utility, and compare them."),
    ] = False
    folds: Annotated[int, Flag("N", "Use N real refits, and not importance sampling.", least=0)] = 0
    out: _Out = None


@dataclass(frozen=True)
class Report(Arguments):
    run: Annotated[Folder, Flag("RUN", "A folder of saved results.")]
    out: _Out = None


@dataclass(frozen=True)
class Design(Arguments):
    """None leaves a key as the study file has it, or else at the default in `study_file.keys.Design`."""

    study: Annotated["StudySource | None", Flag("[STUDY]", "A study file, whose [design] is changed.")] = None
    _: KW_ONLY
    lotteries: Annotated["Input | None", Flag("FILE", "Your alternatives, as lotteries.")] = None
    features: Annotated["Input | None", Flag("FILE", "Your alternatives, as features.")] = None
    texts: Annotated["Input | None", Flag("FILE", "Your alternatives, as texts.")] = None
    network: Annotated[
        "Folder | DecisionNetwork | None", Flag("FILE", "A decision network: a menu for each situation.")
    ] = None
    decisions: Annotated[Sequence[str] | None, Flag("A,B", "Only these decisions of it.", "names")] = None
    prizes: Annotated[
        Sequence[float] | None, Flag("X,Y,...", "Of generated lotteries. Default: 0,50,100.", "values")
    ] = None
    alternatives: Annotated[int | None, Flag("N", "Lotteries to generate. Default: 60 or more.")] = None
    bounds: Annotated[bool, Flag("", "Give half of them bounds, and not exact chances.")] = False
    problems: Annotated[int | None, Flag("N", "Different menus. Default: 50.")] = None
    menu_size: Annotated[
        int | Sequence[int] | None, Flag("N[,M]", "Options in a menu, or a range. Default: 2.", "values")
    ] = None
    repeats: Annotated[int | None, Flag("N", "Askings of each. Default: the largest menu size.")] = None
    catch: Annotated[int | None, Flag("N", "Extra pairs with a dominated lottery. Default: 3.")] = None
    optimise: Annotated[str | None, Flag("TARGET", "For alpha, utilities, weighting or ambiguity.")] = None
    alpha: Annotated[float | None, Flag("A", "The α to optimise near. Default: 30.")] = None
    utilities: Annotated[
        Sequence[float] | None, Flag("0,...,1", "The utilities to optimise for. Default: any.", "values")
    ] = None
    seed: Annotated[int | None, Flag("N", "Seed of every random draw. Default: 0.")] = None
    out: _Out = None


@dataclass(frozen=True)
class OfStudy(Arguments):
    study: Annotated["StudySource", _STUDY]
    out: Annotated[Folder, _OUT]
    _: KW_ONLY
    chooser: "ChooserFunction | None" = None
    budget: _Budget = None
    token_budget: _TokenBudget = None


@dataclass(frozen=True, kw_only=True)
class Collect(OfStudy):
    concurrency: int | None = None
    limit: Annotated[int | None, Flag("N", "Ask at most N questions now.", least=0)] = None
    dry_run: Annotated[bool, Flag("", "Show the prompts, calls, tokens and cost, but ask nothing.")] = False
    progress: Progress = silent


@dataclass(frozen=True)
class Study(Chains, ScoreSettings, OfStudy):
    pass


@dataclass(frozen=True)
class Evaluate(Chains, ScoreSettings, Arguments):
    arms: Annotated[
        "Mapping[str, Any] | Folder | None", Flag("[ARMS]", "A TOML file of arms, in place of --model.")
    ] = None
    _: KW_ONLY
    out: Annotated[Folder, _OUT]
    model: Annotated[str | None, Flag("NAME", "The language model, as its server names it.")] = None
    base_url: Annotated[str | None, Flag("URL", "Its OpenAI-compatible endpoint, up to /v1.")] = None
    api_key_env: Annotated[str | None, Flag("NAME", "The environment variable that holds the key.")] = None
    request: Annotated[_Keys, Flag("KEY=VALUE", "A setting to send, as in temperature=0.", "keys")] = None
    structured: Annotated[bool, Flag("", "Have the server allow only a label as the reply.")] = False
    chooser: "ChooserFunction | None" = None
    sections: Annotated[
        str | Sequence[str] | None,
        Flag("NAMES", "Only these of risk,dominance,independence,ambiguity,wording,evidence,information."),
    ] = None
    form: Annotated[int, Flag("N", "Which parallel set of questions.", least=1)] = 1
    limit: Annotated[int | None, Flag("N", "Ask at most N questions now.", least=0)] = None
    dry_run: Annotated[bool, Flag("", "Count the calls and show a prompt, but ask nothing.")] = False
    budget: _Budget = None
    token_budget: _TokenBudget = None


@dataclass(frozen=True, kw_only=True)
class OfNetwork(Arguments):
    evidence: Annotated[
        _Keys, Flag("NODE=STATE", "A state already seen, or an action taken.", "repeated")
    ] = None
    memory: Annotated[
        str | None,
        Flag(
            "no-forgetting|limited",
            "What decisions remember. Default: no-forgetting if the arcs put them in one order.",
        ),
    ] = None
    order: Annotated[Sequence[Any] | None, Flag("D1,D2", "The order of the decisions.", "names")] = None
    max_entries: Annotated[int | None, Flag("N", "Largest table to build. Default: 50 million.", least=1)] = (
        None
    )
    out: _Out = None


@dataclass(frozen=True)
class Solve(OfNetwork):
    model: Annotated[
        "Folder | DecisionNetwork | MDP | POMDP",
        Flag("FILE", "A .toml, .xml, .xdsl, .net, .mdp or .pomdp file."),
    ]
    horizon: Annotated[int | None, Flag("N", "Steps of an MDP or POMDP. Default: no end.", least=1)] = None
    _: KW_ONLY
    method: Annotated[str | None, Flag("NAME", "An MDP or POMDP method, such as 'incremental pruning'.")] = (
        None
    )
    tolerance: Annotated[
        float | None, Flag("X", "An MDP's error bound, or a POMDP's relative gap (0.001).")
    ] = None
    time_limit: Annotated[float | None, Flag("SECONDS", "CPU time for a POMDP's search. Default: 10.")] = None


@dataclass(frozen=True)
class Voi(OfNetwork):
    model: Annotated[
        "Folder | DecisionNetwork", Flag("FILE", "A decision network: .toml, .xml, .xdsl or .net.")
    ]
    _: KW_ONLY
    nodes: Annotated[
        Sequence[Any] | None,
        Flag("A[,B]", "A node, or nodes seen together. Default: each chance node.", "repeated", name="of"),
    ] = None
    before: Annotated[Any, Flag("DECISION", "When it is seen. Default: as early as it can be.")] = None
    accuracy: Annotated[float | None, Flag("P", "See a report that is right with this probability.")] = None
    costs: Annotated[
        _Keys,
        Flag("NODE=NUMBER", "The cost of seeing a node, to pick what to ask next.", "repeated", name="cost"),
    ] = None
