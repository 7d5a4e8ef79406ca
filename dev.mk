# Targets for trying and developing the extension; CONTRIBUTING.md describes them. None touches the system's server.

JOBS ?= $(shell nproc)
# Debian's Python packages are installed for this interpreter, whichever comes first on PATH.
SYSTEM_PYTHON ?= /usr/bin/python3
CLANG_TIDY ?= clang-tidy
UNIT_BUILD ?= $(OUT)/unit

python = PG_CONFIG='$(PG_CONFIG)' PYTHONPATH=scripts:test:test/e2e $(SYSTEM_PYTHON)
need = PG_CONFIG='$(PG_CONFIG)' scripts/install-deps.sh
# A make of its own, because PGXS may have been installed only a moment ago.
remake = $(MAKE) -s --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: demo-build demo psql scratch server test test-slow test-sanitize unit-programs bench deb dist release-fixture

demo-build:
	@$(need) demo
	@test -e $(LIBRARY) || echo 'Building pg_epicenter. The first time takes a few minutes.'
	@+$(remake) all >/dev/null

demo psql: demo-build
	@$(python) scripts/demo.py $(if $(MANIFEST),--manifest="$$MANIFEST") $(if $(filter psql,$@),--psql)

scratch server: demo-build
	@$(python) scripts/scratch.py $(if $(PRELOAD),--preload) $(if $(filter server,$@),--serve build/server.env)

# Tests. T names files or folders, K picks tests by name, and ACCEPT=1 keeps new output as expected.

suite_unit = test/unit
suite_regress = sql
suite_pgtap = test/pgtap
suite_isolation = test/isolation
suite_e2e = test/e2e
suites = unit regress pgtap isolation e2e

MARK ?= not slow
# One more than the cores, since tests often wait.
WORKERS ?= $(if $(T),0,$(shell expr $(JOBS) + 1))
chosen = $(or $(T),$(wildcard $(foreach suite,$(suites),$(suite_$(suite)))))
unit_sources = $(foreach path,$(filter test/unit%,$(chosen)),$(filter %.cpp,$(path)) $(wildcard $(path)/*_test.cpp))

test:
	@$(need) test
	@+$(remake) $(if $(filter-out test/unit%,$(chosen)),all)$(if $(strip $(unit_sources)), unit-programs)
	@$(python) -m pytest -q -p suites --unit-dir=$(UNIT_BUILD) -m '$(MARK)' -n $(WORKERS) \
	  $(if $(K),-k '$(K)') $(if $(ACCEPT),--accept) $(PYTEST_FLAGS) $(chosen)

.PHONY: $(suites:%=test-%)
$(suites:%=test-%): test-%:
	@+$(remake) test T=$(suite_$*)

test-slow:
	@+$(remake) test T='$(or $(T),test/e2e)' MARK=slow PYTEST_FLAGS=--time-limit=3600

# The server is not instrumented, so it preloads the runtime. Started by the first malloc, that deadlocks in gettext,
# so an empty library starts it sooner. It also brings in the C++ library, whose throw the runtime intercepts.
build/sanitize/start.so:
	@mkdir -p $(@D)
	@echo 'int start;' | $(CXX) -x c++ - -shared -fPIC -fsanitize=address -Wl,-z,initfirst,--no-as-needed -o $@

test-sanitize: build/sanitize/start.so
	@+EPICENTER_SERVER_PRELOAD="$$($(CXX) -print-file-name=libasan.so):$(abspath $<)" \
	  $(remake) test OUT=build/sanitize OPTIMIZE='-O1 -g1' \
	  EXTRA_CXXFLAGS='-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'

# Such as test-pg18. The unit tests are left out, since they use no server.
test-pg%:
	@+pg_config=$$(scripts/conda-postgres.sh $*) && $(remake) test PG_CONFIG="$$pg_config" suite_unit=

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

-include test/fuzz/fuzz.mk

# Packages, left in build/.

deb:
	@$(need) deb
	@+$(remake) all
	@PG_CONFIG='$(PG_CONFIG)' scripts/make-deb.sh $(EXTVERSION) $(or $(TO),build)

dist:
	@mkdir -p $(or $(TO),build)
	git archive --prefix=pg_epicenter-$(EXTVERSION)/ -o $(or $(TO),build)/pg_epicenter-$(EXTVERSION).zip HEAD

# The dump of this version that every later one must restore.
release-fixture: all
	@$(python) test/e2e/release_fixture.py

# Lint. F narrows lint-tidy to some files or folders.

lints = format shell python layers warnings tidy
.PHONY: lint $(lints:%=lint-%) format

cpp_files = $(shell find $(wildcard src test bench) -name '*.[ch]pp')
python_files = $(shell find $(wildcard scripts bench examples) -name '*.py')

lint:
	@$(need) lint
	@+$(remake) -k -O $(lints:%=lint-%)
	@echo lint passed

format:
	@clang-format -i $(cpp_files)

lint-format:
	@clang-format --dry-run --Werror $(cpp_files)

lint-shell:
	@shellcheck .ci/run $(shell find scripts -name '*.sh')

lint-python:
	@$(python) -m flake8
	@MYPYPATH=test $(python) -m mypy --no-error-summary $(python_files)

lint-layers:
	@$(python) scripts/check_layers.py $(FEATURES)

# .ci/run builds with the same settings, so it compiles only once.
lint-warnings:
	@+$(remake) all unit-programs OUT=build/strict EXTRA_CXXFLAGS=-Werror

lint-tidy: $(patsubst %,build/tidy/%.ok,$(shell find $(or $(F),$(wildcard src test bench)) -name '*.cpp'))

build/tidy/%.ok: % .clang-tidy $(shell find src -name '*.hpp')
	@$(CLANG_TIDY) --quiet $< -- $(EPICENTER_CXXFLAGS) $(CLI_CXXFLAGS) $(SERVER_CXXFLAGS) \
	  -Wno-unknown-warning-option -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@
