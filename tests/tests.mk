# Tests, fuzzing, coverage and the benchmark. T=NAMES chooses tests, fuzz targets or jobs.

UNIT_SOURCES := $(wildcard tests/unit/test-*.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
SWEEPS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/sweep/*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz-*.c))
REPLAYERS := $(subst /fuzz/fuzz-,/fuzz/replay-,$(FUZZERS))

# All of perfscope, with its main() renamed.
CALLABLE := $(BUILD)/tests/perfscope-main.o $(filter-out %/perfscope.o,$(PROGRAM_OBJECTS)) $(LIBRARY)
FUZZ_SUPPORT := $(BUILD)/tests/fuzz/target.o $(CALLABLE)
FUZZ_WRAPPING := -Wl,--wrap=tracing_from_kernel

# $(call if_chosen,TEST,PROGRAMS) spares linking the programs of a test that will not run.
if_chosen = $(if $(if $T,$(strip $(foreach name,$T,$(findstring $(name),$1)$(findstring $1,$(name)))),all),$2)

.PHONY: test viewers coverage fuzz run-fuzzers bench

test: all $(foreach test,$(UNIT_TESTS),$(call if_chosen,$(notdir $(test)),$(test))) \
	$(call if_chosen,test_sweeps,$(SWEEPS)) $(call if_chosen,test_fuzz_replay,$(REPLAYERS))
	$(PYTHON) tests/run.py --build $(BUILD) --recordings '$(RECORDINGS)' $T

$(UNIT_TESTS): %: %.o $(LIBRARY)
	$(LINK) -lcmocka

# cmocka passes every test a state that few need.
$(UNIT_TESTS:=.o) $(UNIT_SOURCES:%=tidy/%): private WARNINGS += -Wno-unused-parameter

$(BUILD)/tests/perfscope-main.o: perfscope.c $(BUILD)/flags | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -Dmain=perfscope_main -include tests/perfscope-main.h

$(SWEEPS): %: %.o $(CALLABLE)
	$(LINK) $(WRAPPED:%=-Wl,--wrap=%)

$(BUILD)/tests/sweep/sweep-allocations: private WRAPPED := malloc calloc realloc reallocarray \
	aligned_alloc strdup strndup vasprintf

# Tracing comparisons guides a fuzzer through a parser. In plumbing and views it only costs time.
build/fuzz/util/base/%.o build/fuzz/ui/%.o: private FLAGS_fuzz += -fno-sanitize-coverage=trace-cmp

$(FUZZERS): %: %.o $(FUZZ_SUPPORT)
	$(LINK) $(FUZZ_WRAPPING) -fsanitize=fuzzer

$(REPLAYERS): $(BUILD)/tests/fuzz/replay-%: $(BUILD)/tests/fuzz/fuzz-%.o \
		$(BUILD)/tests/fuzz/replay.o $(FUZZ_SUPPORT)
	$(LINK) $(FUZZ_WRAPPING)

# Other people's programs, in which the tests open what `export` writes.
viewers: dependencies
	npm install --silent --no-save --no-audit --no-fund --prefix build speedscope@1.25

# A failed test fails the target, but only after the report.
coverage: dependencies
	rm -f $$(find build/coverage -name '*.gcda' 2>/dev/null)
	$(MAKE) VARIANT=coverage test; tested=$$?; \
	gcovr --exclude tests/ --exclude build/ --sort-uncovered --txt \
		--html-details build/coverage/index.html build/coverage && exit $$tested

fuzz: dependencies
	$(MAKE) VARIANT=fuzz CC=clang run-fuzzers

FUZZ_SECONDS ?= 900
run-fuzzers: all $(FUZZERS)
	@PYTHONPATH=tests:tests/support $(PYTHON) -m fuzz --build $(BUILD) --seconds $(FUZZ_SECONDS) $T

INPUTS ?= build/bench
bench: all
	@PYTHONPATH=tests:tests/support $(PYTHON) -m bench --perfscope $(BUILD)/perfscope --inputs '$(INPUTS)' \
		--workload '$(WORKLOAD)' --second-perf '$(SECOND_PERF)' $T

-include $(wildcard $(BUILD)/tests/*.d $(BUILD)/tests/*/*.d)
