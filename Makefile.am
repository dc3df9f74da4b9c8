include $(srcdir)/files.am

## The program

warnings = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla
common_cflags = -std=c11 -pthread $(LTO_CFLAGS) $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -Isrc $(LIBRARY_CPPFLAGS)
AM_CFLAGS = $(common_cflags) $(warnings)

generated_sources = embedded_templates.c embedded_watcher.c notice_ids.c src/read/pprof.pb-c.c

bin_PROGRAMS = covlap
covlap_SOURCES = src/cli/main.c $(core_sources) $(core_headers)
nodist_covlap_SOURCES = $(generated_sources)
covlap_LDADD = $(LIBRARY_LIBS)

BUILT_SOURCES = src/read/pprof.pb-c.h
CLEANFILES = $(generated_sources) $(BUILT_SOURCES) covlap.1 $(completions) $(EXTRA_PROGRAMS) \
	covlap-whole.o

embedded_templates.c: $(template_files) build-aux/embed-templates files.am
	$(AM_V_GEN)$(srcdir)/build-aux/embed-templates $(srcdir)/templates >$@.new && mv $@.new $@

embedded_watcher.c: src/run/watcher/watcher.c src/run/watcher/log.h build-aux/embed-watcher
	$(AM_V_GEN)$(srcdir)/build-aux/embed-watcher $(srcdir)/src $(CC) >$@.new && mv $@.new $@

notice_ids.c: $(core_sources) build-aux/list-notices files.am
	$(AM_V_GEN)(cd $(srcdir) && build-aux/list-notices $(core_sources)) >$@.new && mv $@.new $@

src/read/pprof.pb-c.h: src/read/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) src/read && $(PROTOC_C) --proto_path=$(srcdir)/src/read \
		--c_out=src/read $(srcdir)/src/read/pprof.proto

src/read/pprof.pb-c.c: src/read/pprof.pb-c.h
	@touch $@

## All of covlap's own code as one object, which build-aux/static links and ships.
relinkable: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) covlap-whole.o

covlap-whole.o: $(covlap_OBJECTS)
	$(AM_V_CCLD)$(CC) $(CFLAGS) $(LTO_CFLAGS) -r -flinker-output=nolto-rel -o $@ $(covlap_OBJECTS)

## What is installed beside it

completions = completions/covlap completions/_covlap completions/covlap.fish
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d

if NATIVE
nodist_man1_MANS = covlap.1
nodist_bashcompletion_DATA = completions/covlap
nodist_zshcompletion_DATA = completions/_covlap
nodist_fishcompletion_DATA = completions/covlap.fish
endif

covlap.1: covlap$(EXEEXT)
	$(AM_V_GEN)./covlap manual >$@.new && mv $@.new $@

$(completions): covlap$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completions && \
	case $@ in *.fish) shell=fish ;; *_covlap) shell=zsh ;; *) shell=bash ;; esac && \
	./covlap completions $$shell >$@.new && mv $@.new $@

## These go in a folder of their own, so that they never replace the real tools.
drop_in_names = lcov geninfo genhtml

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	cd '$(DESTDIR)$(pkglibexecdir)' && for name in $(drop_in_names); do \
		rm -f $$name && $(LN_S) '$(bindir)'/"$$(echo covlap | sed '$(transform)')" $$name || exit; \
	done

install-data-local:
	cd $(srcdir) && for page in README.md CHANGELOG.md $$(find docs -type f); do \
		$(MKDIR_P) '$(DESTDIR)$(docdir)'/$$(dirname $$page) && \
		$(INSTALL_DATA) $$page '$(DESTDIR)$(docdir)'/$$page || exit; \
	done

uninstall-local:
	for name in $(drop_in_names); do rm -f '$(DESTDIR)$(pkglibexecdir)'/$$name; done
	cd $(srcdir) && for page in README.md CHANGELOG.md $$(find docs -type f); do \
		rm -f '$(DESTDIR)$(docdir)'/$$page; \
	done

## Tests

core_objects = $(core_sources:.c=.$(OBJEXT)) $(generated_sources:.c=.$(OBJEXT))
test_cppflags = -I$(srcdir)/tests -DTEST_DATA='"$(abs_srcdir)/tests/data"' $(CRITERION_CFLAGS)

check_PROGRAMS = tests/unit
tests_unit_SOURCES = $(unit_sources)
tests_unit_CPPFLAGS = $(AM_CPPFLAGS) $(test_cppflags)
tests_unit_CFLAGS = $(common_cflags) -Wall -Wextra
tests_unit_LDADD = $(core_objects) $(LIBRARY_LIBS) $(CRITERION_LIBS)
tests_unit_DEPENDENCIES = $(core_objects)

## tests/fuzz/run builds this one, with clang.
EXTRA_PROGRAMS = tests/fuzzer
tests_fuzzer_SOURCES = tests/fuzz/main.c tests/cli/fuzz_targets.c
tests_fuzzer_CPPFLAGS = $(AM_CPPFLAGS) $(test_cppflags)
tests_fuzzer_LDFLAGS = -fsanitize=fuzzer
tests_fuzzer_LDADD = $(core_objects) $(LIBRARY_LIBS)
tests_fuzzer_DEPENDENCIES = $(core_objects)

python = PYTHONDONTWRITEBYTECODE=1 COVLAP='$(abs_builddir)/covlap' $(PYTHON)
pytest = $(python) -m pytest -q -ra $(PYTEST_FLAGS)

check-local: $(check_PROGRAMS)
	$(MAKE) $(AM_MAKEFLAGS) check-unit
	$(MAKE) $(AM_MAKEFLAGS) check-e2e

check-all: check
	$(MAKE) $(AM_MAKEFLAGS) check-browser
	$(MAKE) $(AM_MAKEFLAGS) check-release

check-unit: all
	$(MAKE) $(AM_MAKEFLAGS) tests/unit$(EXEEXT)
	tests/unit $(UNIT_FLAGS)

check-e2e: all
	$(pytest) $(srcdir)/tests/e2e

check-browser: all
	$(pytest) $(srcdir)/tests/browser

## In one process, since each would build the release.
check-release: all
	if test -e $(srcdir)/.git && git -C $(srcdir) cat-file -e "$$(head -n 1 $(srcdir)/tests/release/commits)"; \
	then $(pytest) -n0 $(srcdir)/tests/release; \
	else echo 'There is no git history here, so nothing to compare with the last release.'; fi

bench: all
	$(python) $(srcdir)/tests/bench/main.py $(TOPICS)

fuzzer: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzzer$(EXEEXT)

fuzz:
	$(srcdir)/tests/fuzz/run $(FUZZ_FLAGS)

lint: $(BUILT_SOURCES)
	$(srcdir)/build-aux/lint -std=c11 $(DEFS) $(AM_CPPFLAGS) $(test_cppflags)

## A copy of the sources is built, since configure refuses a source tree that is configured itself.
## The markers in these sources are the ones that covlap looks for, and exclude nothing.
coverage: all
	rm -rf self-coverage
	$(MAKE) $(AM_MAKEFLAGS) distdir distdir=self-coverage
	cd self-coverage && ./configure --quiet --disable-lto CC='$(CC)' PYTHON='$(PYTHON)' \
		CFLAGS='--coverage -O0 -fprofile-update=atomic'
	cd self-coverage && $(MAKE) $(AM_MAKEFLAGS) check-unit
	cd self-coverage && COVLAP_TEST_TOOLS='$(abs_srcdir)/build/test-tools' \
		$(MAKE) $(AM_MAKEFLAGS) check-e2e
	./covlap report self-coverage/src --root self-coverage --exclude '*.pb-c.*' --no-markers \
		--title covlap --fail-under-lines 90 -o coverage-report

clean-local:
	rm -rf self-coverage linters

.PHONY: relinkable check-all check-unit check-e2e check-browser check-release bench fuzzer fuzz lint coverage

## The release tarball

EXTRA_DIST = README README.md CHANGELOG.md LICENSE bootstrap debian docs samples $(template_files) \
	action.yml integrations .github build-aux/static build-aux/relink build-aux/describe-notices \
	.ci .clang-format .clang-tidy .flake8 src/read/pprof.proto \
	build-aux/embed-watcher src/run/watcher/watcher.c \
	build-aux/embed-templates build-aux/lint build-aux/linters build-aux/list-files \
	build-aux/list-notices build-aux/packages.sh $(python_modules) tests/pytest.ini \
	tests/bench tests/browser tests/data tests/e2e tests/fuzz tests/install tests/release

dist-hook:
	chmod -R u+w $(distdir)
	rm -rf $(distdir)/samples/scheduler/build
	find $(distdir) \( -name __pycache__ -o -name .mypy_cache \) -prune -exec rm -r {} +
