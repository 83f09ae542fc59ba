PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PEER := .venv-peer/.ready
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: demo test lint bench settings

demo: $(READY)
	$(BIN)/atpil train reacher_active

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) $(PEER)
	set -e; for name in peer rendering graph scores commands own grounding faults bags reading \
		live paper resuming deploying gpu tabular; do \
		$(BIN)/python benchmarks/$$name.py; done

settings: $(READY)
	$(BIN)/python docs/settings.py > docs/settings.md

$(READY): setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e '.[ros,sweep,dev]'
	touch $@

$(PEER): benchmarks/gail/requirements.txt
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install -r $<
	touch $@

# The venv has its own rclpy, which must not meet that of a sourced ROS.
unexport PYTHONPATH AMENT_PREFIX_PATH RMW_IMPLEMENTATION
