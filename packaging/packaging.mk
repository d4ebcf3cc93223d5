# Installing, the source archive and the Debian package.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*define PERFSCOPE_VERSION "\(.*\)"/\1/p' ui/cli/help.h)
DIST := perfscope-$(VERSION)
DIST_FILES := Makefile $(wildcard *.md) $(wildcard *.[ch]) util ui tests examples packaging Documentation \
	.ci .clang-format .clang-tidy .flake8 .gitignore

MANUALS := $(patsubst Documentation/%.md,%.1,$(wildcard Documentation/perfscope*.md))
INSTALLED := bin/perfscope $(MANUALS:%=share/man/man1/%) \
	share/bash-completion/completions/perfscope share/zsh/site-functions/_perfscope
TARGET = $(DESTDIR)$(PREFIX)
PERF_LINK_PATH = $(TARGET)/bin/perf
OWN_PERF_LINK = [ "$$(readlink '$(PERF_LINK_PATH)')" = perfscope ]

.PHONY: man install uninstall dist deb

man: $(MANUALS:%=build/man/%)

# Made with the program, so that `sudo make install` leaves no folder that only root can change.
$(BUILD)/perfscope: | build/man
build/man:
	@mkdir -p $@

# A page's title and summary become the NAME section that `apropos` reads.
build/man/%.1: Documentation/%.md packaging/manual.awk | build/man $(filter setup,$(MAKECMDGOALS))
	@command -v lowdown >/dev/null || { echo "manual pages need the package lowdown" >&2; exit 1; }
	@rm -f $@
	awk -f packaging/manual.awk $< | lowdown -s -Tman --out-no-smarty --parse-no-super \
		-M title=$* -M section=1 -M 'source=perfscope $(VERSION)' -o $@

# PERF_LINK=1 adds a link named perf, but never in place of a real one.
install: $(BUILD)/perfscope man
ifeq ($(PERF_LINK),1)
	$(OWN_PERF_LINK) || { [ ! -e '$(PERF_LINK_PATH)' ] && [ ! -L '$(PERF_LINK_PATH)' ]; } || \
		{ echo '$(PERF_LINK_PATH) exists; remove it, or choose another PREFIX' >&2; exit 1; }
	mkdir -p '$(TARGET)/bin' && ln -sfn perfscope '$(PERF_LINK_PATH)'
endif
	install -D $(BUILD)/perfscope '$(TARGET)/bin/perfscope'
	install -D -m 644 -t '$(TARGET)/share/man/man1' $(MANUALS:%=build/man/%)
	install -D -m 644 packaging/completion.bash '$(TARGET)/share/bash-completion/completions/perfscope'
	install -D -m 644 packaging/completion.zsh '$(TARGET)/share/zsh/site-functions/_perfscope'
	@echo 'Installed in $(TARGET)'

uninstall:
	if $(OWN_PERF_LINK); then rm '$(PERF_LINK_PATH)'; fi
	rm -f $(INSTALLED:%='$(TARGET)/%')

dist:
	@mkdir -p build
	tar -czf build/$(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--exclude=__pycache__ --transform 's,^,$(DIST)/,' $(DIST_FILES)
	@echo 'Wrote build/$(DIST).tar.gz'

deb: $(BUILD)/perfscope man
	rm -rf build/deb
	$(MAKE) install DESTDIR=build/deb/debian/perfscope PREFIX=/usr
	packaging/build-deb build/deb $(VERSION)
