SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(shell for each in python3 python3.13 python3.12 python3.11; do \
	$$each $(SUPPORTED) 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
UV ?= $(shell command -v uv)
# uv leaves it to Python to compile a module when it is first imported. If Python may not keep the result, uv compiles them all.
UV_INSTALL := "$(UV)" pip install --python $(BIN)/python $(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)
INSTALL := $(if $(UV),$(UV_INSTALL),$(BIN)/pip install)
PYTEST := $(BIN)/pytest -n auto --dist worksteal

.PHONY: demo test test-slow test-all lint wheel

demo: .venv/installed
	$(BIN)/sensegraph demo

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

test-all: .venv/installed-dev
	$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/installed
	.ci/wheel

.venv/installed: pyproject.toml
	@$(or $(PYTHON),false) $(SUPPORTED) || { \
	echo "sensegraph needs Python 3.11, 3.12 or 3.13. Install one, or name it: make PYTHON=python3.13" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(INSTALL) torch --index-url $(TORCH_INDEX))
	$(INSTALL) -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) -e ".[dev]"
	touch $@
