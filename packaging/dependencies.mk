# What each goal needs on Debian and Ubuntu. `make setup GOAL` installs it, then makes GOAL.

# PKG-CONFIG-MODULE:PACKAGE, and HEADER:PACKAGE for the libraries that are not linked through one.
MODULE_PACKAGES := libelf:libelf-dev libdw:libdw-dev libdebuginfod:libdebuginfod-dev libdeflate:libdeflate-dev \
	libunwind-generic:libunwind-dev libtraceevent:libtraceevent-dev ncursesw:libncurses-dev \
	capstone:libcapstone-dev json-c:libjson-c-dev libzstd:libzstd-dev liblzma:liblzma-dev \
	zlib:zlib1g-dev libmd:libmd-dev
HEADER_PACKAGES := libiberty/demangle.h:libiberty-dev pb_encode.h:libnanopb-dev \
	bsd/sys/tree.h:libbsd-dev xxhash.h:libxxhash-dev nifti/nifticdf.h:libnifticdf-dev

# Newer systems give nanopb's headers a folder of their own.
HEADER_FOLDERS := -idirafter /usr/include/nanopb

part = $(foreach pair,$2,$(word $1,$(subst :, ,$(pair))))
MODULES := $(call part,1,$(MODULE_PACKAGES))

# Newer nanopb generators read libprotobuf-dev's descriptor.proto, but do not depend on it.
PACKAGES := gcc libc6-dev pkg-config nanopb libprotobuf-dev \
	$(call part,2,$(MODULE_PACKAGES) $(HEADER_PACKAGES))
PACKAGES_test := python3 libcmocka-dev lowdown
PACKAGES_lint := libcmocka-dev clang-format clang-tidy black flake8 shellcheck
PACKAGES_bench := python3 g++ time
PACKAGES_fuzz := python3 clang libclang-rt-dev llvm
PACKAGES_coverage := $(PACKAGES_test) gcovr
PACKAGES_install := lowdown
PACKAGES_deb := lowdown dpkg-dev

# Installed where they can be; a test that lacks one is skipped. Debian and Ubuntu name perf
# differently, and the cross compilers conflict with gcc-multilib.
PERF := linux-perf linux-tools-generic
OPTIONAL_test := $(PERF) g++ clang llvm lld mold binutils-gold dwz libdebuginfod1 zstd xz-utils tmux zsh \
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross \
	gcc-i686-linux-gnu libc6-dev-i386-cross default-jdk-headless nodejs golang-go
OPTIONAL_viewers := nodejs npm golang-go libdevel-nytprof-perl chromium bolt-19 hotspot
OPTIONAL_bench := $(PERF)
OPTIONAL_coverage := $(OPTIONAL_test)

for_goals = $(sort $(foreach goal,$(MAKECMDGOALS) $(FOR),$($1_$(goal))))

.PHONY: setup dependencies

setup:
	@packaging/install-packages '$(PACKAGES) $(call for_goals,PACKAGES)' '$(call for_goals,OPTIONAL)'

# Everything that needs a library or a tool waits for this.
dependencies: $(filter setup,$(MAKECMDGOALS))
	@CC='$(CC) $(HEADER_FOLDERS) $(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' \
		packaging/check-libraries '$(MODULE_PACKAGES)' '$(HEADER_PACKAGES)'
