/* `covlap templates DIR`: the built-in templates, as a start for --templates. */
#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"
#include "cli/command.h"
#include "emit/template/builtin.h"

static const NoticeKind edited_template = {
    .id = "edited-template",
    .cause = "files that differ from the built-in templates were left as they are",
    .remedy = "delete them and run this again to get the built-in ones",
    .flags = NOTICE_EXPECTED,
};

static bool write_template(Run *run, const char *path, Str text) {
    if (!is_regular_file(path))
        return output_replace(path, text, &run->error);
    Buffer present = {0};
    bool ok = file_read(path, LIMIT_LINE_BYTES, &present, &run->error);
    if (ok && !str_equal(buffer_str(&present), text))
        notices_add(run->notices, &edited_template, 1, "%s", path);
    buffer_free(&present);
    return ok;
}

static Status run_templates(Run *run) {
    const TextList *operands = &run->arguments->inputs;
    if (operands->count != 1 || operands->items[0][0] == '\0')
        return run_usage(run, "templates takes one folder");
    Buffer path = {0};
    bool ok = folder_make(operands->items[0], &run->error);
    for (size_t i = 0; ok && i < builtin_template_count; i++) {
        path.size = 0;
        buffer_format(&path, "%s/%s", operands->items[0], builtin_templates[i].name);
        ok = write_template(run, buffer_text(&path), builtin_templates[i].text);
    }
    buffer_free(&path);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command templates_command = {
    .name = "templates",
    .bit = IN_TEMPLATES,
    .operands = "DIR",
    .least_operands = 1,
    .summary = "write out the built-in templates, to edit for --templates",
    .example = "covlap templates my-theme",
    .run = run_templates,
};
