EXTRA_DIST += tests/older/check.sh tests/older/ubuntu.specs

# Each builds Hotline in a root of its own and runs the tests there, or only those in OLDER_TESTS.
# RELEASE and MIRROR name any release of Debian or Ubuntu. like-jammy imitates Ubuntu 22.04.
RELEASE = bullseye
CHECK_OLDER = MAKEFLAGS= $(SHELL) $(srcdir)/tests/older/check.sh '$(TOOLCHAINS)'
.PHONY: check-glibc-2.28 check-release
check-glibc-2.28:
	$(CHECK_OLDER) glibc-2.28 $(OLDER_TESTS)
check-release:
	MIRROR='$(MIRROR)' $(CHECK_OLDER) $(RELEASE) $(OLDER_TESTS)
