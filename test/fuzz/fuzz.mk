# libFuzzer on the importers and the name parser: make fuzz [FUZZ_SECONDS=600]. It needs clang and its runtime.

FUZZ_CXX ?= clang++
FUZZ_SECONDS ?= 30
FUZZ_BUILD ?= build/fuzz

# RapidJSON's empty stack adds to a null pointer.
fuzz_flags = -O1 -g1 -fsanitize=address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all \
	-D_GLIBCXX_ASSERTIONS
fuzz_sources = $(wildcard $(patsubst %,src/core/%/*.cpp,base names graph formats))
fuzz_objects = $(fuzz_sources:src/%.cpp=$(FUZZ_BUILD)/%.o)
fuzz_seeds_imports = $(wildcard test/fixtures/*/*.json test/fixtures/*/*.jsonl)
fuzz_flags_names = -max_len=200

.PHONY: fuzz fuzz-imports fuzz-names
fuzz: fuzz-imports fuzz-names

fuzz-imports fuzz-names: fuzz-%: $(FUZZ_BUILD)/%_fuzzer
	@mkdir -p $(FUZZ_BUILD)/$*_corpus
	$(if $(fuzz_seeds_$*),@cp $(fuzz_seeds_$*) $(FUZZ_BUILD)/$*_corpus)
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 $(fuzz_flags_$*) \
	  -artifact_prefix=$(FUZZ_BUILD)/ $(FUZZ_BUILD)/$*_corpus

$(fuzz_objects): $(FUZZ_BUILD)/%.o: src/%.cpp test/fuzz/fuzz.mk
	@mkdir -p $(@D)
	$(FUZZ_CXX) -std=c++20 -Isrc $(fuzz_flags) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZ_BUILD)/%_fuzzer: test/fuzz/%_fuzzer.cpp $(fuzz_objects)
	$(FUZZ_CXX) -std=c++20 -Isrc $(fuzz_flags) -fsanitize=fuzzer -o $@ $^ -licuuc

-include $(fuzz_objects:.o=.d)
