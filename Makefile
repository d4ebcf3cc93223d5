# `make` builds ./perfscope. Documentation/development.md describes the other targets.

# Each variant has its own folder under build/.
VARIANT ?= release
BUILD := build/$(VARIANT)
CFLAGS ?= -O2 -g
PYTHON ?= python3
PKG_CONFIG ?= pkg-config

# One goal is made on every core, unless -j says otherwise. Several, as in `make clean all`, are
# meant in their order.
ifeq ($(MAKELEVEL)$(word 2,$(filter-out setup,$(MAKECMDGOALS))),0)
MAKEFLAGS += -j$(shell nproc)
endif

# V=1 shows the commands. Otherwise a terminal gets one line, which names the file being made.
ifneq ($V,1)
.SILENT:
PROGRESS = $(if $(MAKE_TERMOUT),printf '\033[K  %s\r' '$1')
endif

SANITIZE := -O1 -fno-omit-frame-pointer -fno-sanitize-recover=all
FLAGS_asan := $(SANITIZE) -fsanitize=address,undefined
FLAGS_fuzz := $(FLAGS_asan) -O2 -fsanitize=fuzzer-no-link
FLAGS_coverage := -O0 --coverage -fprofile-update=atomic
FLAGS_tsan := $(SANITIZE) -fsanitize=thread

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wwrite-strings -Wvla -Wno-missing-field-initializers $(if $(WERROR),-Werror)

# Asked on first use, because `make setup demo` starts before the libraries are installed.
ask_once = $(eval $1 := $$(shell $(PKG_CONFIG) $2 $(MODULES)))$($1)
MODULE_INCLUDES = $(call ask_once,MODULE_INCLUDES,--cflags-only-I)
MODULE_LIBS = $(call ask_once,MODULE_LIBS,--libs)

SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -pthread -I. -isystem $(BUILD) \
	$(MODULE_INCLUDES:-I%=-isystem %) $(HEADER_FOLDERS) $(WARNINGS) $(CPPFLAGS)
ALL_CFLAGS = $(SOURCE_FLAGS) $(CFLAGS) $(FLAGS_$(VARIANT))
LIBS = -Wl,--as-needed $(MODULE_LIBS) -liberty -lprotobuf-nanopb -l:libnifticdf.a -lm $(LDLIBS)
COMPILE = $(CC) $(ALL_CFLAGS) -MD -MP -c -o $@ $<
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

PROTOCOLS := $(wildcard ui/*/*.proto)
EMBEDDED := $(wildcard ui/*/*.js ui/*/*.css ui/*/*.html)
GENERATED := $(PROTOCOLS:%.proto=$(BUILD)/%.pb.h) $(EMBEDDED:%=$(BUILD)/%.inc)
PROGRAM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,perfscope.c $(sort $(wildcard builtin-*.c)))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard util/*/*.c ui/*/*.c))) \
	$(PROTOCOLS:%.proto=$(BUILD)/%.pb.o)
LIBRARY := $(BUILD)/libperfscope.a

# Writes a command's output to the target, but leaves its time alone if nothing changed.
update_with = mkdir -p $(@D) && { $1; } > $@.new && { cmp -s $@.new $@ || cp $@.new $@; }

.PHONY: all clean FORCE
.DELETE_ON_ERROR:

all: $(if $(filter release,$(VARIANT)),perfscope,$(BUILD)/perfscope)

perfscope: $(BUILD)/perfscope
	ln -f $< $@
	$(call PROGRESS,)
	@echo 'Built ./$@'

.SECONDARY: $(GENERATED) $(PROTOCOLS:%.proto=$(BUILD)/%.pb.c)

$(BUILD)/perfscope: $(PROGRAM_OBJECTS) $(LIBRARY)
	$(LINK)

$(LIBRARY): $(LIBRARY_OBJECTS) $(BUILD)/members
	@rm -f $@ && $(AR) rcsT $@ $(LIBRARY_OBJECTS)

$(BUILD)/%.o: %.c $(BUILD)/flags | $(GENERATED)
	@mkdir -p $(@D)
	$(call PROGRESS,$<)
	$(COMPILE)

$(BUILD)/%.pb.o: $(BUILD)/%.pb.c $(BUILD)/flags
	$(COMPILE) -I$(@D)

$(BUILD)/%.pb.c $(BUILD)/%.pb.h: %.proto $(wildcard ui/*/*.options) | $(BUILD)/flags
	@mkdir -p $(@D)
	nanopb_generator.py -q -I $(<D) -D $(@D) $(<F)

# A file's bytes and a NUL, to be included between the braces of an array.
$(BUILD)/%.inc: %
	@mkdir -p $(@D)
	{ od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g"; echo 0; } > $@

$(BUILD)/members: FORCE
	@$(call update_with,echo $(LIBRARY_OBJECTS))

$(BUILD)/flags: dependencies
	@$(call update_with,echo '$(subst ','\'',$(CC) $(ALL_CFLAGS) $(LDFLAGS))')

clean:
	rm -rf build perfscope

FORCE:

include packaging/dependencies.mk packaging/packaging.mk examples/examples.mk tests/tests.mk tests/lint.mk
-include $(PROGRAM_OBJECTS:.o=.d) $(LIBRARY_OBJECTS:.o=.d)
