# The PGXS build: make, make install, make installcheck. dev.mk adds demo, test, lint and bench.

PG_CONFIG ?= pg_config
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" control/pg_epicenter.control)
PG_MAJOR := $(shell $(PG_CONFIG) --version 2>/dev/null | sed 's/^[^0-9]*\([0-9]*\).*/\1/')
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))

OUT ?= build
# PGXS does not notice a change of server version, so each has its own folder.
BUILD ?= $(OUT)/pg$(PG_MAJOR)
# Only src/pg includes the server's headers, so all versions share the other objects.
CORE_BUILD ?= $(OUT)/common

# A feature may use those before it. The install script joins their SQL in this order.
FEATURES := settings lineage alerts observers imports incidents correlation routing delivery advisor reports worker

feature_sql = $(wildcard src/$1/tables.sql) \
	$(filter-out %/tables.sql %/views.sql,$(sort $(wildcard src/$1/*.sql))) $(wildcard src/$1/views.sql)
SQL_PARTS := src/install/begin.sql $(foreach f,pg $(FEATURES),$(call feature_sql,$f)) src/install/end.sql
EXTENSION_SQL := $(BUILD)/pg_epicenter--$(EXTVERSION).sql
UPGRADES := $(patsubst control/%,$(BUILD)/%,$(wildcard control/pg_epicenter--*--*.sql))
SCRIPT_FILES := $(EXTENSION_SQL) $(UPGRADES)
LIBRARY := $(BUILD)/pg_epicenter.so

CORE_OBJECTS := $(patsubst src/%.cpp,$(CORE_BUILD)/%.o,$(wildcard src/core/*/*.cpp))
PG_OBJECTS := $(patsubst src/%.cpp,$(BUILD)/%.o,$(wildcard src/pg/*.cpp))
FEATURE_OBJECTS := $(patsubst src/%.cpp,$(CORE_BUILD)/%.o,$(wildcard $(FEATURES:%=src/%/*.cpp)))
CORE_LIB := $(CORE_BUILD)/libepicenter_core.a
OBJECTS := $(CORE_OBJECTS) $(PG_OBJECTS) $(FEATURE_OBJECTS)

OPTIMIZE ?= -O2
# GCC 12 reports overlap in ordinary std::string code, hence -Wno-restrict.
EPICENTER_CXXFLAGS = -std=c++20 $(OPTIMIZE) -fPIC -fvisibility=hidden -Wall -Wextra -Wshadow \
	-Wno-missing-field-initializers -Wno-restrict -Isrc $(EXTRA_CXXFLAGS)
# The server's own code relies on these, and so do its inline functions.
SERVER_CXXFLAGS = -fno-strict-aliasing -fwrapv -isystem $(shell $(PG_CONFIG) --includedir-server) -idirafter src/pg/compat
EPICENTER_LIBS = -lcurl -licuuc
COMPILE = $(if $(shell command -v ccache),ccache) $(CXX) $(EPICENTER_CXXFLAGS) -MMD -MP -c

MODULEDIR = extension
DATA = control/pg_epicenter.control
NO_INSTALLCHECK = 1
override with_llvm = no

.PHONY: all install install-extension uninstall-extension
all: $(LIBRARY) $(SCRIPT_FILES)

ifneq ($(PGXS),)
include $(PGXS)
# PGXS names the compiler that built the server, which need not be on this machine.
CXX := $(if $(shell command -v $(firstword $(CXX))),$(CXX),g++)
endif

# Their absence is no error until something is compiled, since `make demo` installs them.
.PHONY: server-files
$(OBJECTS): | server-files
server-files:
	$(if $(and $(PGXS),$(wildcard $(shell $(PG_CONFIG) --includedir-server 2>/dev/null)/postgres.h)),,$(error \
	  PostgreSQL's server development files were not found. Run scripts/install-deps.sh build, or set PG_CONFIG))
	$(if $(filter 9 10 11 12 13 14,$(PG_MAJOR)),$(error PostgreSQL $(PG_MAJOR) is too old: use 15 or later))

$(PG_OBJECTS): $(BUILD)/%.o: src/%.cpp
	@mkdir -p $(@D)
	$(COMPILE) $(SERVER_CXXFLAGS) -o $@ $<

$(CORE_OBJECTS) $(FEATURE_OBJECTS): $(CORE_BUILD)/%.o: src/%.cpp
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $<

$(CORE_LIB): $(CORE_OBJECTS)
	@rm -f $@
	@ar rcs $@ $^

$(LIBRARY): $(OBJECTS)
	@echo link $@
	@$(CXX) -shared -Wl,--as-needed $(EXTRA_CXXFLAGS) -o $@ $^ $(EPICENTER_LIBS)

$(EXTENSION_SQL): $(SQL_PARTS)
	@mkdir -p $(@D)
	@echo join $@
	@cat $^ > $@

# An upgrade ends as an install does, so that its new objects get their grants and are dumped.
$(UPGRADES): $(BUILD)/%: control/% src/install/end.sql
	@mkdir -p $(@D)
	@cat $^ > $@

install: install-extension
install-extension: all
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(datadir)/extension'
	$(INSTALL_SHLIB) $(LIBRARY) '$(DESTDIR)$(pkglibdir)/'
	$(INSTALL_DATA) $(SCRIPT_FILES) '$(DESTDIR)$(datadir)/extension/'

uninstall: uninstall-extension
uninstall-extension:
	rm -f '$(DESTDIR)$(pkglibdir)/$(notdir $(LIBRARY))'
	rm -f $(addprefix '$(DESTDIR)$(datadir)/extension'/,$(notdir $(SCRIPT_FILES)))

# Each file expects a database of its own, so pg_regress runs once for each.
.PHONY: installcheck
installcheck:
	@for name in $(basename $(notdir $(wildcard sql/*.sql))); do \
	  $(pg_regress_installcheck) --outputdir=$(BUILD) --load-extension=pg_epicenter --encoding=UTF8 $$name || exit; \
	done

.PHONY: clean-build
clean: clean-build
clean-build:
	rm -rf build

-include $(OBJECTS:.o=.d)
-include src/cli/cli.mk
-include dev.mk
