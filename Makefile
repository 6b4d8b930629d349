# Each target sets up the virtual environment that it needs.
PYTHON ?= python3

.PHONY: demo test test-slow lint wheel-check benchmarks notebooks

demo: .venv-demo/ready
	.venv-demo/bin/python examples/demo.py

test: .venv/ready
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 .venv/bin/pytest -n 2 --dist worksteal

test-slow: .venv/ready
	.venv/bin/pytest -m slow tests

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

wheel-check: .venv/ready
	PYTHON=.venv/bin/python bash .ci/check-wheel

benchmarks: .venv/ready
	.venv/bin/python -m benchmarks

notebooks: .venv/ready
	.venv/bin/python -m notebooks.run

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install --quiet --editable .
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable ".[dev]"
	touch $@
