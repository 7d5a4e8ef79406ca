# The epicenter command. `make` and `make install` include it where its libraries are present.

CLI := $(CORE_BUILD)/epicenter
# Beside psql; on a machine with no server, in /usr/local/bin.
CLI_BINDIR ?= $(or $(bindir),/usr/local/bin)
CLI_OBJECTS := $(patsubst src/%.cpp,$(CORE_BUILD)/%.o,$(wildcard src/cli/*.cpp))

CLI_PACKAGES := libpq cpp-httplib icu-uc zlib
CLI_HEADERS := CLI/CLI.hpp httplib.h csv.h
CLI_CXXFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(CLI_PACKAGES) 2>/dev/null)) \
	-pthread -DEPICENTER_VERSION='"$(EXTVERSION)"'
CLI_LIBS := $(shell pkg-config --libs $(CLI_PACKAGES) 2>/dev/null) -lcsv -pthread

# Asks the compiler, which knows its search path, without the cost of reading the headers.
CLI_MISSING := $(strip $(shell for package in $(CLI_PACKAGES); do pkg-config --exists $$package 2>/dev/null || echo $$package; done; \
	printf '\043if !__has_include(<%s>)\n%s\n\043endif\n' $(foreach h,$(CLI_HEADERS),$h $h) \
	| $(CXX) $(CLI_CXXFLAGS) -x c++ -E -P - 2>/dev/null))
CLI_ADVICE := the epicenter command needs $(CLI_MISSING). On Debian and Ubuntu: \
	apt install pkg-config libpq-dev libcli11-dev libcpp-httplib-dev libcsv-dev zlib1g-dev

.PHONY: cli install-cli uninstall-cli skip-cli
ifeq ($(CLI_MISSING),)
all: cli
install: install-cli
cli: $(CLI)
else
all: skip-cli
cli:
	$(error $(CLI_ADVICE))
skip-cli:
	@echo "Building only the extension: $(CLI_ADVICE)"
endif

# CLI11 is slow to optimise, and runs once.
$(CORE_BUILD)/cli/main.o: OPTIMIZE = -O0

$(CLI_OBJECTS): $(CORE_BUILD)/%.o: src/%.cpp
	@mkdir -p $(@D)
	$(COMPILE) $(CLI_CXXFLAGS) -o $@ $<

$(CLI): $(CLI_OBJECTS) $(filter $(CORE_BUILD)/core/base/%,$(CORE_OBJECTS))
	@echo link $@
	@$(CXX) -Wl,--as-needed $(EXTRA_CXXFLAGS) -o $@ $^ $(CLI_LIBS)

install-cli: cli
	mkdir -p '$(DESTDIR)$(CLI_BINDIR)'
	install -m 755 $(CLI) '$(DESTDIR)$(CLI_BINDIR)/'

uninstall: uninstall-cli
uninstall-cli:
	rm -f '$(DESTDIR)$(CLI_BINDIR)/epicenter'

-include $(CLI_OBJECTS:.o=.d)
