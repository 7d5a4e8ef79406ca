# Targets for trying and developing the extension; CONTRIBUTING.md describes them. None touches the system's server.

JOBS ?= $(shell nproc)
# Debian's Python packages are installed for this interpreter, whichever comes first on PATH.
SYSTEM_PYTHON ?= /usr/bin/python3
UNIT_BUILD ?= build/unit

python = PG_CONFIG='$(PG_CONFIG)' PYTHONPATH=scripts:test $(SYSTEM_PYTHON)
need = PG_CONFIG='$(PG_CONFIG)' scripts/install-deps.sh
# A make of its own, because PGXS may have been installed only a moment ago.
remake = $(MAKE) -s --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: scratch server test test-slow unit-programs bench

scratch server:
	@$(need) demo
	@+$(remake) all
	@$(python) scripts/scratch.py $(if $(PRELOAD),--preload) $(if $(filter server,$@),--serve build/server.env)

# Tests. T names files or folders, K picks tests by name, and ACCEPT=1 keeps new output as expected.

suite_unit = test/unit
suite_regress = sql
suite_pgtap = test/pgtap
suite_isolation = test/isolation
suite_e2e = test/e2e
suites = unit regress pgtap isolation e2e

MARK ?= not slow
chosen = $(or $(T),$(wildcard $(foreach suite,$(suites),$(suite_$(suite)))))
unit_sources = $(foreach path,$(filter test/unit%,$(chosen)),$(filter %.cpp,$(path)) $(wildcard $(path)/*_test.cpp))

test:
	@$(need) test
	@+$(remake) $(if $(filter-out test/unit%,$(chosen)),all)$(if $(strip $(unit_sources)), unit-programs)
	@$(python) -m pytest -q -p suites --unit-dir=$(UNIT_BUILD) -m '$(MARK)' $(if $(T),,-n $(JOBS)) \
	  $(if $(K),-k '$(K)') $(if $(ACCEPT),--accept) $(PYTEST_FLAGS) $(chosen)

.PHONY: $(suites:%=test-%)
$(suites:%=test-%): test-%:
	@+$(remake) test T=$(suite_$*)

test-slow:
	@+$(remake) test T='$(or $(T),test/e2e)' MARK=slow PYTEST_FLAGS=--time-limit=3600

unit-programs: $(CORE_LIB)
	@cmake -S . -B $(UNIT_BUILD) -DCORE_LIB=$(abspath $(CORE_LIB)) -DCMAKE_CXX_FLAGS='$(EXTRA_CXXFLAGS)' \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=$(shell command -v ccache) -DCMAKE_RULE_MESSAGES=OFF \
	  -DCMAKE_TARGET_MESSAGES=OFF >/dev/null
	@+$(remake) -C $(UNIT_BUILD) $(if $(T),$(basename $(notdir $(unit_sources))))

# Benchmarks: each script in bench/ that has a main. ARGS go to the script.

bench_topics = $(basename $(notdir $(shell grep -ls __main__ bench/*.py)))

bench:
	@+$(foreach topic,$(bench_topics),$(remake) bench-$(topic) &&) true

bench-%: bench/%.py
	@$(need) bench
	@+$(remake) all
	@$(python) $< $(ARGS)
