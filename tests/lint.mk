# `make lint` checks everything, or the paths in FILES.

SCRIPTS := .ci/run examples/demo $(addprefix packaging/,build-deb check-libraries install-packages completion.bash)
FILES ?= $(wildcard *.[ch]) $(SCRIPTS) \
	$(shell find util ui tests $(wildcard examples packaging) -regex '.*\.\(c\|h\|cc\|py\)')
C_FILES := $(filter %.c %.h %.cc,$(FILES))
SHELL_FILES := $(filter $(SCRIPTS),$(FILES))
PYTHON_FILES := $(filter %.py,$(FILES))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(FILES)))

.PHONY: lint lint-format lint-python lint-shell $(TIDY_TARGETS)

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
