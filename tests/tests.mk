# Tests, the benchmark and lint. T=NAMES chooses tests or jobs, and FILES=PATHS chooses what to lint.

UNIT_SOURCES := $(wildcard tests/unit/test-*.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
CHOSEN_UNIT_TESTS := $(if $T,$(foreach test,$(UNIT_TESTS),\
	$(if $(strip $(foreach part,$T,$(findstring $(part),$(notdir $(test))))),$(test))),$(UNIT_TESTS))

SCRIPTS := .ci/run $(addprefix packaging/,build-deb check-libraries install-packages completion.bash)
FILES ?= $(wildcard *.[ch]) $(SCRIPTS) \
	$(shell find util ui tests $(wildcard examples packaging) -regex '.*\.\(c\|h\|cc\|py\)')
C_FILES := $(filter %.c %.h %.cc,$(FILES))
SHELL_FILES := $(filter $(SCRIPTS),$(FILES))
PYTHON_FILES := $(filter %.py,$(FILES))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(FILES)))

.PHONY: test bench lint lint-format lint-python lint-shell $(TIDY_TARGETS)

test: all $(CHOSEN_UNIT_TESTS)
	$(PYTHON) tests/run.py --build $(BUILD) --recordings '$(RECORDINGS)' $T

$(UNIT_TESTS): %: %.o $(LIBRARY)
	$(LINK) -lcmocka

# cmocka passes every test a state that few need.
$(UNIT_TESTS:=.o) $(UNIT_SOURCES:%=tidy/%): private WARNINGS += -Wno-unused-parameter

INPUTS ?= build/bench
bench: all
	@PYTHONPATH=tests $(PYTHON) -m bench --perfscope $(BUILD)/perfscope --inputs '$(INPUTS)' \
		--workload '$(WORKLOAD)' $T

lint: lint-format lint-python lint-shell $(TIDY_TARGETS)

lint-format lint-python lint-shell $(TIDY_TARGETS): dependencies

lint-format:
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))

lint-python:
	$(if $(PYTHON_FILES),@black -q -l 100 --check --diff $(PYTHON_FILES) && flake8 $(PYTHON_FILES))

lint-shell:
	$(if $(SHELL_FILES),@shellcheck -s bash $(SHELL_FILES))

$(TIDY_TARGETS): tidy/%: | $(GENERATED)
	@clang-tidy --quiet $* -- $(SOURCE_FLAGS) -fno-caret-diagnostics

-include $(UNIT_TESTS:=.d)
