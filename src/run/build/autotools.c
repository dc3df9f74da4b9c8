#include <unistd.h>

#include "base/file.h"
#include "run/build/compilers.h"
#include "run/build/source_view.h"
#include "run/build/steps.h"
#include "run/build/test_switches.h"

/* GNU Make reads this before every Makefile. `covlap-programs` builds what `check` would, without
 * running it, and lists the parts. Each test goes to the wrapper whatever its extension, driver or
 * LOG_COMPILER. The wrapper follows TESTS_ENVIRONMENT, so that is listed too, for wrapped_folders.
 */
static const char make_rules[] =
    "covlap_folders = $(if $(am__cd),$(SUBDIRS) $(if $(filter .,$(SUBDIRS)),,.))\n"
    "covlap_checked = $(check_LIBRARIES) $(check_LTLIBRARIES) $(check_PROGRAMS)\n"
    "covlap_parts = $(addprefix $(CURDIR)/,$(SOURCES) $(PROGRAMS) $(covlap_checked) "
    "$(if $(strip $(TESTS)),TESTS))\n"
    "covlap_id = $(subst %,_,$(subst $() ,_,$(CURDIR)))\n"
    "check-am: export covlap_may_wrap = "
    "$(if $(strip $(TESTS_ENVIRONMENT)),$(filter $(covlap_id),$(COVLAP_WRAPPED)),yes)\n"
    "covlap_wrapper = $(if $(value covlap_may_wrap),$(COVLAP_WRAPPER) $1 '$(subdir)'/\"$2\")\n"
    ".PHONY: covlap-programs covlap-here\n"
    "covlap-programs:\n"
    "\t@for folder in $(covlap_folders) ''; do \\\n"
    "\t  case $$folder in '') ;; .) $(MAKE) covlap-here ;; *) $(MAKE) -C $$folder $@ ;; esac \\\n"
    "\t  || exit; done\n"
    "covlap-here:\n"
    "\t$(foreach part,$(covlap_parts),"
    "$(file >>$(COVLAP_PARTS),$(part)))\n"
    "\t$(if $(strip $(TESTS)),"
    "$(file >>$(COVLAP_ENVIRONMENTS),$(covlap_id) $(strip $(TESTS_ENVIRONMENT))))\n"
    "\t@$(if $(strip $(covlap_checked)),$(MAKE) $(AM_MAKEFLAGS) $(covlap_checked),:)\n"
    "%.log: private TESTS_ENVIRONMENT += $(call covlap_wrapper,driver,$$f)\n"
    "check-TESTS: private TESTS_ENVIRONMENT += $(call covlap_wrapper,test,$$tst)\n";

/* A driver's status says nothing of its test, so the wrapper goes after the driver's "--". */
static const char wrapper_script[] = "#!/bin/sh\n"
                                     "kind=$1 name=${2#./}\n"
                                     "shift 2\n"
                                     "test $kind = driver || exec %s --name \"$name\" -- \"$@\"\n"
                                     "export COVLAP_PROTOCOL=other\n"
                                     "for word; do\n"
                                     "  shift\n"
                                     "  set -- \"$@\" \"$word\"\n"
                                     "  case $kind:$word in\n"
                                     "  driver:*tap-driver*) COVLAP_PROTOCOL=tap ;;\n"
                                     "  driver:*/test-driver) unset COVLAP_PROTOCOL ;;\n"
                                     "  driver:--)\n"
                                     "    set -- \"$@\" %s --name \"$name\" --\n"
                                     "    kind= ;;\n"
                                     "  esac\n"
                                     "done\n"
                                     "exec env \"$@\"\n";

/* A project that reaches out of its own folder would find nothing there from a view. */
static bool builds_in_view(Build *build) {
    static const char *const outside =
        "(srcdir[)}]?/|-[IL])\\.\\./|[\\s=]\\.\\./[\\w./-]+\\.(c|cc|cpp|h|l?a)\\b";
    return !is_regular_file(project_path(build, "configure")) ||
           is_regular_file(project_path(build, "config.status")) ||
           !text_matches(build_read(build, project_path(build, "Makefile.am")), outside);
}

static bool prepare(Build *build) {
    bool has_view = is_regular_file(build_path(build, "config.status"))
                        ? is_regular_file(build_path(build, "configure"))
                        : builds_in_view(build);
    return compilers_wrap(build) && build_write(build, own_path(build, "covlap.mk"), make_rules) &&
           (!has_view || source_view_update(build));
}

/* A project's own script knows what else must be generated first. One that also runs configure
 * does so with covlap's compilers, but without the user's arguments. */
static bool generate_configure(Build *build) {
    static const char *const scripts[] = {"./autogen.sh", "./bootstrap", "./bootstrap.sh",
                                          "./buildconf"};
    build_set(build, "NOCONFIGURE", "1");
    for (size_t i = 0; i < COUNT_OF(scripts) && build->command.count == 0; i++) {
        const char *script = build_path(build, scripts[i]);
        if (!text_matches(build_read(build, script), "auto(re)?conf|autogen"))
            continue;
        if (access(script, X_OK) != 0)
            COMMAND_ADD(build, "sh");
        COMMAND_ADD(build, scripts[i]);
    }
    if (build->command.count == 0)
        COMMAND_ADD(build, "autoreconf", "--install");
    return command_run(build, build->folder, "generating configure");
}

/* `configure --help` lists --enable-tests unless it is the default. NULL if there is none. */
static const char *find_test_switch(Build *build, const char *script) {
    COMMAND_ADD(build, "sh", build_path(build, script), "--help");
    Str help = command_ask(build);
    for (Str line; str_next_line(&help, &line);) {
        Str option = str_trim(line);
        Str name = option = str_take(option, strcspn(option.data, " =[\n"));
        if (str_strip_prefix(&name, STR("--enable-")) &&
            test_switch_of(name, STR("")) == SWITCH_OWN &&
            !has_argument(build, build_text(build, "^--(en|dis)able-\\Q%.*s", STR_SHOWN(name))))
            return arena_copy(&build->arena, option).data;
    }
    return NULL;
}

static bool run_configure(Build *build, const char *script, const char *test_switch) {
    if (access(build_path(build, script), X_OK) != 0)
        COMMAND_ADD(build, "sh");
    COMMAND_ADD(build, script);
    if (test_switch)
        COMMAND_ADD(build, test_switch);
    VECTOR_EACH (const char *const, argument, &build->arguments)
        if (!text_matches(str_from(*argument), "^(CC|CXX)="))
            COMMAND_ADD(build, *argument);
    return command_run(build, build->folder, "configuring");
}

/* The switch may only insist on more tests, whose framework is not installed. */
static bool configure(Build *build) {
    if (!is_regular_file(project_path(build, "configure")) && !generate_configure(build))
        return false;
    const char *script = builds_in_view(build) ? "./configure" : "../configure";
    const char *test_switch = find_test_switch(build, script);
    return run_configure(build, script, test_switch) ||
           (test_switch && !build->launcher->interrupted && run_configure(build, script, NULL));
}

static void add_make(Build *build) {
    const char *make = build_get(build, "MAKE");
    COMMAND_ADD(build, make ? make : "make", "-C", BUILD_FOLDER, "--no-print-directory");
}

/* MAKEFILES cannot hold a space, but Make also looks for them in its include folders. */
static void add_make_with_rules(Build *build) {
    add_make(build);
    COMMAND_ADD(build, "-I", build_path(build, OWN_FOLDER));
    build_set(build, "MAKEFILES", "covlap.mk");
}

static bool compile(Build *build, Buffer *parts) {
    const char *jobs = build_text(build, "-j%u", build->jobs), *list = own_path(build, "new-parts");
    add_make(build);
    COMMAND_ADD(build, jobs);
    if (!command_run(build, build->project, "building"))
        return false;
    unlink(list);
    build_set(build, "COVLAP_PARTS", list);
    unlink(own_path(build, "environments"));
    build_set(build, "COVLAP_ENVIRONMENTS", own_path(build, "environments"));
    add_make_with_rules(build);
    COMMAND_ADD(build, jobs, "covlap-programs");
    bool ok = command_run(build, build->project, "building the tests");
    buffer_add(parts, build_read(build, list));
    return ok;
}

static bool has_target(Build *build, Str makefile, const char *name) {
    return text_matches(makefile, build_text(build, "(?m)^([\\w-]+ +)*%s( [\\w -]*)?:(?!=)", name));
}

/* Automake always makes a `check`, even where the tests are run by a rule `test`. */
static const char *test_target(Build *build) {
    Str written = build_read(build, project_path(build, "Makefile.am"));
    written = written.size > 0 ? written : build_read(build, build_path(build, "Makefile"));
    return has_target(build, written, "test") && !has_target(build, written, "check(-local)?") &&
                   !str_contains(build_read(build, own_path(build, "parts")), STR("/TESTS\n"))
               ? "test"
               : "check";
}

/* Whether a word after this shell text would start a command, and not be an argument of one such as
 * $(PERL) or valgrind: after the last `;` or `&&` there are only assignments, and perhaps env. */
static bool leaves_room_for_command(Str text) {
    static const char *const pattern =
        "(?x) (?(DEFINE)"
        "  (?<inner> \\\\. | `[^`]*` | \\$\\( (?: (?&quoted) | [^)] )*+ \\) | \\$\\{ [^}]* \\} )"
        "  (?<quoted> (?&inner) | '[^']*' | \" (?: (?&inner) | [^\"] )*+ \" ) )"
        "^ (?: (?: (?&quoted) | [^;&|] )*+ [;&|] )*+"
        "  (?: \\s | (?: [\\w/]*/ )? env (?!\\S) | \\w+= (?: (?&quoted) | \\S )*+ )*+ $";
    return text_matches(text, pattern);
}

/* Says which folders' tests cannot be kept apart, and lists the others for Make. */
static const char *wrapped_folders(Build *build, const char *rest_name) {
    Buffer wrapped = {0};
    Str lines = build_read(build, own_path(build, "environments"));
    for (Str line, folder, text;
         str_next_line(&lines, &line) && str_cut(line, ' ', &folder, &text);)
        if (leaves_room_for_command(text))
            buffer_format(&wrapped, "%.*s ", (int)folder.size, folder.data);
        else
            build->say(str_from(build_text(build,
                                           "TESTS_ENVIRONMENT ends in a command in %.*s, so the "
                                           "tests there are stored as one, '%s'",
                                           STR_SHOWN(folder), rest_name)));
    return arena_take(&build->arena, &wrapped).data;
}

static bool plan_tests(Build *build, TestCommand *test) {
    const char *target = test_target(build);
    const char *script = own_path(build, "wrap-test");
    const char *rest_name = build_text(build, "make %s", target);
    build_set(build, "COVLAP_WRAPPED", wrapped_folders(build, rest_name));
    build_set(build, "COVLAP_WRAPPER", shell_quoted(build, script));
    add_make_with_rules(build);
    if (build->parallel_tests)
        COMMAND_ADD(build, build_text(build, "-j%u", build->jobs));
    COMMAND_ADD(build, "-k", target);
    command_add(build, build->runner_arguments.items, build->runner_arguments.count);
    *test = (TestCommand){.launch = command_take(build, build->project), .rest_name = rest_name};
    return build_write(build, script,
                       build_text(build, wrapper_script, build->wrapper, build->wrapper));
}

const BuildSystem autotools_system = {
    .name = "autotools",
    .title = "Autotools",
    .example_option = "--enable-checks",
    .markers = (const char *const[]){"configure.ac", "configure.in", NULL},
    .prepare = prepare,
    .configure = configure,
    .compile = compile,
    .plan_tests = plan_tests,
};
