#include <unistd.h>

#include "base/file.h"
#include "merge/source_finder.h"
#include "run/build/compilers.h"
#include "run/build/source_view.h"
#include "run/build/steps.h"

/* GNU Make reads this before every Makefile. `covlap-programs` builds what `check` would, without
 * running it, and lists the parts. Each test goes to the wrapper whatever its extension, driver or
 * LOG_COMPILER. A TESTS_ENVIRONMENT that ends in a command, such as $(PERL), has to stay last. */
static const char make_rules[] =
    "covlap_folders = $(if $(am__cd),$(SUBDIRS) $(if $(filter .,$(SUBDIRS)),,.))\n"
    "covlap_checked = $(check_LIBRARIES) $(check_LTLIBRARIES) $(check_PROGRAMS)\n"
    "covlap_parts = $(addprefix $(CURDIR)/,$(SOURCES) $(PROGRAMS) $(covlap_checked))\n"
    "covlap_last = $(or $(lastword $(TESTS_ENVIRONMENT)),=)\n"
    "check-am: export covlap_may_wrap = $(findstring =,$(covlap_last))$(filter %;,$(covlap_last))\n"
    "covlap_wrapper = $(if $(value covlap_may_wrap),$(COVLAP_WRAPPER) $1 '$(subdir)'/\"$2\")\n"
    ".PHONY: covlap-programs covlap-here\n"
    "covlap-programs:\n"
    "\t@for folder in $(covlap_folders) ''; do \\\n"
    "\t  case $$folder in '') ;; .) $(MAKE) covlap-here ;; *) $(MAKE) -C $$folder $@ ;; esac \\\n"
    "\t  || exit; done\n"
    "covlap-here:\n"
    "\t$(foreach part,$(covlap_parts),"
    "$(file >>$(COVLAP_PARTS),$(part)))\n"
    "\t@$(if $(strip $(covlap_checked)),$(MAKE) $(AM_MAKEFLAGS) $(covlap_checked),:)\n"
    "%.log: private TESTS_ENVIRONMENT += $(call covlap_wrapper,driver,$$f)\n"
    "check-TESTS: private TESTS_ENVIRONMENT += $(call covlap_wrapper,test,$$tst)\n";

/* A driver's status says nothing of its test, so the wrapper goes after the driver's "--". */
static const char wrapper_script[] = "#!/bin/sh\n"
                                     "kind=$1 name=${2#./}\n"
                                     "shift 2\n"
                                     "test $kind = driver || exec %s --name \"$name\" -- \"$@\"\n"
                                     "for word; do\n"
                                     "  shift\n"
                                     "  set -- \"$@\" \"$word\"\n"
                                     "  if test \"$kind$word\" = driver--; then\n"
                                     "    set -- \"$@\" %s --name \"$name\" --\n"
                                     "    kind=\n"
                                     "  fi\n"
                                     "done\n"
                                     "exec env \"$@\"\n";

static const char *view_of(Build *build) {
    return build_path(build, SOURCE_VIEW_FOLDER);
}

/* Make would rewrite a `configure` that is under version control, if the times asked for it. */
static bool needs_view(Build *build) {
    if (!is_regular_file(project_path(build, "configure")) ||
        is_regular_file(project_path(build, "config.status")))
        return true;
    COMMAND_ADD(build, "git", "ls-files", "configure");
    return str_equal(command_ask(build), STR("configure\n"));
}

static bool prepare(Build *build) {
    return compilers_wrap(build) && build_write(build, own_path(build, "covlap.mk"), make_rules) &&
           (!(is_folder(view_of(build)) || needs_view(build)) ||
            source_view_update(build, view_of(build)));
}

/* A project's own script knows what else must be generated first. Some also run configure. */
static bool generate_configure(Build *build, const char *view) {
    static const char *const scripts[] = {"autogen.sh", "bootstrap", "bootstrap.sh", "buildconf"};
    for (size_t i = 0; i < COUNT_OF(scripts) && build->command.count == 0; i++) {
        const char *script = build_text(build, "%s/%s", view, scripts[i]);
        Str text = build_read(build, script);
        if (text.size > 0 && (str_contains(text, STR("NOCONFIGURE")) ||
                              !text_matches(text, "(?m)^[^#\\n]*/configure\"?(\\s|$)")))
            COMMAND_ADD(build, "env", "NOCONFIGURE=1", access(script, X_OK) == 0 ? "env" : "sh",
                        build_text(build, "./%s", scripts[i]));
    }
    if (build->command.count == 0)
        COMMAND_ADD(build, "autoreconf", "--install");
    return command_run(build, view, "generating configure");
}

/* From the build's folder. */
static const char *configure_script(Build *build) {
    return is_folder(view_of(build)) ? SOURCE_VIEW_FOLDER "/configure" : "../configure";
}

static bool run_configure(Build *build, const TextList *extra) {
    if (access(build_path(build, configure_script(build)), X_OK) != 0)
        COMMAND_ADD(build, "sh");
    COMMAND_ADD(build, configure_script(build));
    command_add(build, extra->items, extra->count);
    VECTOR_EACH (const char *const, argument, &build->arguments)
        if (!text_matches(str_from(*argument), "^(CC|CXX)="))
            COMMAND_ADD(build, *argument);
    return command_run(build, build->folder, "configuring");
}

static void add_make(Build *build, const char *folder) {
    const char *make = build_get(build, "MAKE");
    COMMAND_ADD(build, make ? make : "make", "-C", folder, "--no-print-directory");
}

/* Options such as --enable-tests, which `configure --help` lists only if they are off. */
static void find_test_switches(Build *build, TextList *switches) {
    COMMAND_ADD(build, "sh", build_path(build, configure_script(build)), "--help");
    Str help = command_ask(build);
    for (Str line; str_next_line(&help, &line);) {
        Str option = str_trim(line), name;
        option = str_take(option, strcspn(option.data, " =[\n"));
        name = option;
        if (str_strip_prefix(&name, STR("--enable-")) && is_test_switch(name) &&
            !has_argument(build, build_text(build, "^--(en|dis)able-\\Q%.*s", STR_SHOWN(name))))
            VECTOR_PUSH(switches, arena_copy(&build->arena, option).data);
    }
}

static bool configure(Build *build) {
    const char *view = view_of(build);
    if (!is_regular_file(project_path(build, "configure")) && !generate_configure(build, view))
        return false;
    TextList switches = {0};
    find_test_switches(build, &switches);
    bool ok = run_configure(build, &switches);
    VECTOR_FREE(&switches);
    return ok;
}

/* MAKEFILES cannot hold a space, but Make also looks for them in its include folders. */
static void add_make_with_rules(Build *build) {
    add_make(build, BUILD_FOLDER);
    COMMAND_ADD(build, "-I", build_path(build, OWN_FOLDER));
    build_set(build, "MAKEFILES", "covlap.mk");
}

static bool compile(Build *build, Buffer *parts) {
    const char *jobs = build_text(build, "-j%u", build->jobs), *list = own_path(build, "new-parts");
    add_make(build, BUILD_FOLDER);
    COMMAND_ADD(build, jobs);
    if (!command_run(build, build->project, "building"))
        return false;
    unlink(list);
    build_set(build, "COVLAP_PARTS", list);
    add_make_with_rules(build);
    COMMAND_ADD(build, jobs, "covlap-programs");
    bool ok = command_run(build, build->project, "building the tests");
    buffer_add(parts, build_read(build, list));
    return ok;
}

static bool plan_tests(Build *build, TestCommand *test) {
    Str makefile = build_read(build, build_path(build, "Makefile"));
    bool only_test = !text_matches(makefile, "(?m)^([\\w-]+ +)*check\\b[\\w -]*:") &&
                     text_matches(makefile, "(?m)^([\\w-]+ +)*test\\b[\\w -]*:");
    const char *script = own_path(build, "wrap-test");
    build_set(build, "COVLAP_WRAPPER", shell_quoted(build, script));
    add_make_with_rules(build);
    if (build->parallel_tests)
        COMMAND_ADD(build, build_text(build, "-j%u", build->jobs));
    COMMAND_ADD(build, "-k", only_test ? "test" : "check");
    command_add(build, build->runner_arguments.items, build->runner_arguments.count);
    *test = (TestCommand){.launch = command_take(build, build->project),
                          .rest_name = only_test ? "make test" : "make check"};
    return build_write(build, script,
                       build_text(build, wrapper_script, build->wrapper, build->wrapper));
}

const BuildSystem autotools_system = {
    .name = "autotools",
    .title = "Autotools",
    .markers = (const char *const[]){"configure.ac", "configure.in", NULL},
    .prepare = prepare,
    .configure = configure,
    .compile = compile,
    .plan_tests = plan_tests,
};
