# Every target sets up .venv by itself, and brings it up to date when pyproject.toml changes.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
SEUSENS := $(BIN)/seusens
DEMO := fit examples/demo/choices.csv --features examples/demo/features.csv --by temperature --consequences 3

.PHONY: demo setup test test-cmdstan test-docs test-inspect test-lowest test-wheel lint

demo: $(READY)
	$(SEUSENS) $(DEMO) --title "Demo: simulated choices, made with α = 40, 25 and 12" --out results/demo

setup: $(READY)

# The worked examples of decision theory, then a report on one of them.
.PHONY: exact
exact: $(READY)
	@set -e; for example in examples/exact/*.py; do echo "== $$example"; $(BIN)/python $$example; echo; done
	$(SEUSENS) solve examples/exact/wildcatter.toml --out results/exact

# The workflows. Each takes its flags from a file in workflows/, and further ones from ARGS.
.PHONY: prior recovery sbc sbc-all validate ppc study
prior recovery sbc sbc-all validate: $(READY)
	$(SEUSENS) run workflows/$@.toml --strict $(ARGS)

# Checks the demo, unless RUN names another saved fit.
ppc: $(READY) $(if $(RUN),,demo)
	$(SEUSENS) run workflows/ppc.toml $(or $(RUN),results/demo) $(ARGS)

# DATA is a folder with choices.csv, and features.csv, lotteries.csv or both.
DATA ?= examples/demo
study: $(READY)
	$(SEUSENS) run workflows/study.toml $(DATA)/choices.csv --out results/study-$(notdir $(abspath $(DATA))) \
		$(foreach table,features lotteries,$(addprefix --$(table)=,$(wildcard $(DATA)/$(table).csv))) $(ARGS)

# A real study: a small language model, served on loopback while it answers.
.PHONY: smollm2 smollm2-evaluate
smollm2: $(READY)
	SEUSENS=$(SEUSENS) examples/smollm2/run.sh $(ARGS)

# Two such models on the standard battery.
smollm2-evaluate: $(READY)
	SEUSENS=$(SEUSENS) examples/smollm2/run.sh evaluate $(ARGS)

# How often the posterior predictive checks fail a correct model, and catch a planted fault.
.PHONY: ppc-rates
ppc-rates: $(READY)
	$(BIN)/python -m tests.ppc.rates

# The peers need Python 3.12 or later, so benchmarks have an environment of their own.
.PHONY: bench robustness timings battery
BENCH := .venv-bench
BENCH_PYTHON ?= $(firstword $(wildcard $(HOME)/.pyenv/versions/3.12*/bin/python) $(shell command -v python3.12 python3.13))
bench: $(BENCH)/.installed
	$(BENCH)/bin/python -m benchmarks $(ARGS)

$(BENCH)/.installed: pyproject.toml
	$(or $(BENCH_PYTHON),$(error Set BENCH_PYTHON to Python 3.12 or later)) -m venv $(BENCH)
	$(BENCH)/bin/python -m pip install --quiet --editable ".[bench]"
	touch $@

# Coverage and false trends for choosers that break the plain model, fits that end unreliable, and
# the claims about study design.
robustness: $(READY)
	$(BIN)/python -m benchmarks robustness scores reliability studies probabilities

# How often `seusens evaluate` flags each control chooser, and each sound one.
battery: $(READY)
	$(BIN)/python -m benchmarks battery

# Every command at three sizes, on both engines, and from Python.
timings: $(READY)
	$(BIN)/python -m benchmarks.timings

test: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto -m "not cmdstan and not docs"

# Installs CmdStan into the user cache if you have none.
test-cmdstan: $(READY)
	$(BIN)/pytest -m cmdstan
	$(SEUSENS) $(DEMO) --engine cmdstan --no-adjust --out results/demo-cmdstan

test-docs: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 -m docs tests/test_docs.py

# The lowest versions that pyproject.toml allows, on the tests that lean most on each dependency.
USER_EXTRAS := dask text
LOWEST_TESTS ?= tests/collect tests/data tests/report tests/saving tests/fit/test_saved_run.py \
	tests/inference/test_measures.py tests/models/test_plan.py tests/exact/test_network_files.py \
	tests/exact/test_solve_and_voi_commands.py tests/exact/test_worked_examples.py tests/studies/test_design.py \
	$(wildcard tests/test_*.py)
test-lowest: $(READY)
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/uv venv --quiet --python $(BIN)/python "$$scratch"; \
	install="$(BIN)/uv pip install --quiet --python $$scratch"; \
	$$install --resolution lowest-direct --only-binary :all: -r pyproject.toml $(addprefix --extra=,$(USER_EXTRAS)); \
	$$install --no-deps --editable .; \
	$$install mypy openpyxl pytest pytest-xdist; \
	OPENBLAS_NUM_THREADS=1 "$$scratch/bin/pytest" -n auto -m "not cmdstan and not docs" $(LOWEST_TESTS)

# Inspect AI holds back some of the development tools' dependencies, so it has an environment of its own.
test-inspect: $(READY)
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/uv venv --quiet --python $(BIN)/python "$$scratch"; \
	$(BIN)/uv pip install --quiet --python "$$scratch" --editable ".[inspect]" anthropic openai pytest; \
	"$$scratch/bin/python" -c "import inspect_ai"; \
	"$$scratch/bin/pytest" tests/collect/test_inspect.py

# The main job from a wheel, in a clean environment outside the checkout.
test-wheel: $(READY)
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/python -m build --outdir "$$scratch/dist"; \
	cp -R examples "$$scratch"; \
	$(BIN)/python -m venv "$$scratch/env"; \
	cd "$$scratch"; \
	env/bin/python -m pip install --quiet dist/*.whl; \
	env/bin/seusens $(DEMO) --out run; \
	test -s run/report.html; test -s run/summary.json

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
