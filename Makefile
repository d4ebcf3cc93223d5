BUILD ?= build/release
CFLAGS ?= -O2 -g
MODULES := libelf libdw libunwind-generic libtraceevent ncursesw capstone json-c libzstd liblzma zlib
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wwrite-strings -Wvla -Wno-missing-field-initializers
ALL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -pthread -I. -I$(BUILD) -isystem /usr/include/traceevent \
	$(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LIBS = -Wl,--as-needed $(shell pkg-config --libs $(MODULES)) -liberty -lprotobuf-nanopb -lm

BUILTINS := $(sort $(wildcard builtin-*.c))
SOURCES := perfscope.c $(BUILTINS) $(wildcard util/*/*.c ui/*.c ui/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

perfscope: $(patsubst %.c,$(BUILD)/%.o,perfscope.c $(BUILTINS)) $(BUILD)/libperfscope.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/libperfscope.a: $(filter $(BUILD)/util/% $(BUILD)/ui/%,$(OBJECTS))
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(BUILD)/builtins.inc
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/builtins.inc: FORCE
	@mkdir -p $(@D)
	@for name in $(subst -,_,$(BUILTINS:builtin-%.c=%)); do echo "BUILTIN($$name)"; done > $@.new
	@cmp -s $@.new $@ || cp $@.new $@

FORCE:
-include $(OBJECTS:.o=.d)
