#include "cli/steps/selection.h"

#include <stdio.h>

#include "base/escape.h"
#include "base/map.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/options/config.h"
#include "cli/run.h"
#include "run/affected/decisions.h"

bool selection_check_usage(const Arguments *arguments, Error *error) {
    bool dry_run = option_given(arguments, OPT_DRY_RUN);
    if (dry_run && !option_given(arguments, OPT_AFFECTED))
        return FAIL(error, "--dry-run needs --affected");
    if (dry_run && option_given(arguments, OPT_REPEAT))
        return FAIL(error, "--dry-run does not go with --repeat");
    return dry_run || !option_given(arguments, OPT_FORMAT) ||
           FAIL(error, "--format needs --dry-run");
}

SelectionOptions selection_options(const Arguments *arguments) {
    return (SelectionOptions){option_given(arguments, OPT_AFFECTED),
                              option_given(arguments, OPT_DRY_RUN),
                              arguments->values[OPT_IGNORE_CHANGES]};
}

bool selection_read_config(const Arguments *arguments, Arguments *configured,
                           SelectionOptions *options, Error *error) {
    if (!options->affected || options->ignored_changes.count > 0)
        return true;
    configured->command = &test_command;
    const char *root = option_text(arguments, OPT_ROOT, NULL);
    bool ok = (!root || arguments_add(configured, OPT_ROOT, root, error)) &&
              config_apply(configured, error);
    options->ignored_changes = configured->values[OPT_IGNORE_CHANGES];
    return ok;
}

typedef struct {
    Str reason;
    VECTOR(Str) names;
} Group;

/* Each reason once, with up to `max_names` of its tests. */
static void add_reasons(Buffer *out, const Table *table, bool dry_run, size_t max_names) {
    VECTOR(Group) groups = {0};
    Map by_reason = {0};
    size_t running = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const Cell *row = table_row(table, i);
        if (!row[AFFECTED_RUNS].truth)
            continue;
        size_t index = map_index(&by_reason, str_hash(row[AFFECTED_REASON].text), groups.count);
        if (index >= groups.count)
            VECTOR_PUSH(&groups, (Group){.reason = row[AFFECTED_REASON].text});
        VECTOR_PUSH(&groups.items[index].names, row[AFFECTED_NAME].text);
        running++;
    }
    buffer_format(out, "%zu of %zu test%s %s.\n", running, table->row_count,
                  table->row_count == 1 ? "" : "s", dry_run ? "would run" : "ran");
    VECTOR_EACH (Group, group, &groups) {
        buffer_add_text(out, "Because ");
        escape_terminal(out, group->reason);
        buffer_add_text(out, ":\n");
        for (size_t i = 0; i < LESSER(group->names.count, max_names); i++) {
            buffer_add_text(out, "  ");
            escape_terminal(out, group->names.items[i]);
            buffer_add_byte(out, '\n');
        }
        if (group->names.count > max_names)
            buffer_format(out, "  and %zu more\n", group->names.count - max_names);
        VECTOR_FREE(&group->names);
    }
    VECTOR_FREE(&groups);
    map_free(&by_reason);
}

bool selection_print(const Arguments *arguments, const Job *job, Error *error) {
    enum { MAX_NAMES_AFTER_RUN = 10 };
    if (!option_given(arguments, OPT_AFFECTED) || job->suite)
        return true;
    Table table = selection_table(job->selection);
    TableStyle style = run_table_style(&(Run){.arguments = arguments}, 0);
    Buffer out = {0};
    bool dry_run = is_dry_run(job), ok = true;
    if (dry_run && style.format != TABLE_TEXT)
        tables_write(&out, &table, 1, style);
    else
        add_reasons(&out, &table, dry_run, dry_run ? SIZE_MAX : MAX_NAMES_AFTER_RUN);
    if (dry_run)
        ok = output_replace(NULL, buffer_str(&out), error);
    else if (!option_given(arguments, OPT_QUIET))
        fprintf(stderr, "covlap: %s", buffer_text(&out));
    buffer_free(&out);
    table_free(&table);
    return ok;
}
