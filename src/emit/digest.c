#include "emit/digest.h"

#include "analyze/causes/words.h"
#include "analyze/function_names.h"
#include "base/escape.h"
#include "base/number.h"
#include "emit/pages/change.h"
#include "emit/template/theme.h"

/* Even if every byte of every name has to be escaped, the summary stays under the 65,536 characters
 * of a pull request comment. */
enum { MAX_FILES = 20, MAX_GAPS = 10, MAX_GATES = 10, MAX_TEXT_BYTES = 160, MAX_GATE_BYTES = 320 };

/* Escapes the text, less its middle if it is long. */
static void set_markdown_within(Value *values, const char *key, Str text, size_t limit) {
    Buffer escaped = {0};
    if (text.size > limit) {
        size_t head = limit / 2, tail = text.size - head;
        while (head > 0 && (text.data[head] & 0xC0) == 0x80)
            head--;
        while (tail < text.size && (text.data[tail] & 0xC0) == 0x80)
            tail++;
        escape_markdown(&escaped, str_take(text, head));
        buffer_add_text(&escaped, "…");
        text = str_drop(text, tail);
    }
    escape_markdown(&escaped, text);
    value_set_text(values, key, buffer_str(&escaped));
    buffer_free(&escaped);
}

static void set_markdown(Value *values, const char *key, Str text) {
    set_markdown_within(values, key, text, MAX_TEXT_BYTES);
}

static void set_tally(Value *values, Tally tally) {
    value_set_count(values, "hit", tally.hit);
    value_set_count(values, "found", tally.found);
    if (tally.found > 0)
        value_set_percent(values, "percent", percent_of(tally.hit, tally.found), 1);
}

static void set_totals(Value *values, const Totals *totals) {
    Value *rows = value_set_list(values, "totals");
    for (Metric metric = 0; metric <= METRIC_REGIONS; metric++) {
        if (totals->of[metric].found == 0)
            continue;
        Value *row = value_add_object(rows);
        value_set_text(row, "metric", str_from(metric_name(metric)));
        set_tally(row, totals->of[metric]);
    }
}

static void set_changed_files(Value *values, const Change *change) {
    FileChangeList files = change_worst_first(change);
    Value *rows = value_set_list(values, "files");
    Buffer text = {0};
    bool has_untaken = false;
    for (size_t i = 0; i < files.count && i < MAX_FILES; i++) {
        Value *row = value_add_object(rows);
        const FileChange *file = files.items[i];
        set_markdown(row, "name", file->name);
        set_tally(row, change_patch_tally(&file->counts[METRIC_LINES]));
        value_set_count(row, "lost_lines", file->counts[METRIC_LINES].of[CHANGE_LBC]);
        change_describe_regressions(&text, file, METRIC_LINES);
        value_set_text(row, "uncovered", buffer_str(&text));
        Tally arms = change_patch_tally(&file->counts[METRIC_BRANCHES]);
        if (arms.found > 0)
            set_tally(value_set_object(row, "new_branches"), arms);
        change_describe_regressions(&text, file, METRIC_BRANCHES);
        value_set_text(row, "untaken", buffer_str(&text));
        has_untaken |= text.size > 0;
    }
    value_set_flag(values, "has_untaken", has_untaken);
    value_set_flag(values, "has_files", files.count > 0);
    value_set_flag(values, "has_patch", change->has_patch);
    value_set_flag(values, "has_baseline", change->has_baseline);
    if (files.count > MAX_FILES)
        value_set_count(values, "more_files", files.count - MAX_FILES);
    buffer_free(&text);
    VECTOR_FREE(&files);
}

static void add_gap(Value *rows, const Gap *gap) {
    Value *row = value_add_object(rows);
    set_markdown(row, "file", gap->file->name);
    value_set_number(row, "line", gap->line);
    value_set_count(row, "lines", gap->line_count);
    value_set_text(row, "kind", str_from(gap_kind_name(gap->kind)));
    set_markdown(row, "guard", gap->guard.statement);
    Buffer name = {0};
    function_add_name(&name, gap->function_file, gap->function);
    set_markdown(row, "function", buffer_str(&name));
    buffer_free(&name);
    if (gap->node->self_percent > 0)
        value_set_percent(row, "self_percent", gap->node->self_percent, 1);
}

static void set_gaps(Value *values, const Digest *digest) {
    Value *section = value_new_object(value_arena(values)), *rows = value_set_list(section, "rows");
    size_t count = 0;
    for (size_t i = 0; i < digest->gaps->gaps.count; i++) {
        const Gap *gap = digest->gaps->gaps.items[i];
        if (count++ >= MAX_GAPS)
            continue;
        add_gap(rows, gap);
        if (gap->node->self_percent > 0)
            value_set_flag(section, "sampled", true);
    }
    if (count > MAX_GAPS)
        value_set_count(section, "more_gaps", count - MAX_GAPS);
    value_set(values, "gaps", count > 0 ? section : NULL);
}

static void add_cause(Value *rows, const Cause *cause) {
    Value *row = value_add_object(rows);
    Buffer text = {0};
    cause_location(&text, cause);
    set_markdown(row, "location", buffer_str(&text));
    text.size = 0;
    function_add_name(&text, cause->head->function_file,
                      cause->head->node->whole_file ? NULL : cause->head->function);
    set_markdown(row, "function", buffer_str(&text));
    text.size = 0;
    cause_reason_after_condition(&text, cause);
    set_markdown(row, "verdict", buffer_str(&text));
    set_markdown(row, "condition", cause->head->guard.condition.text);
    value_set_count(row, "lines", cause->lines);
    value_set_count(row, "functions", cause->functions);
    if (cause->sampled_percent > 0)
        value_set_percent(row, "sampled_percent", cause->sampled_percent, 1);
    buffer_free(&text);
}

static void set_causes(Value *values, const Digest *digest) {
    Value *section = value_new_object(value_arena(values)), *rows = value_set_list(section, "rows");
    size_t count = 0;
    VECTOR_EACH (const Cause, cause, &digest->gaps->causes) {
        if (count++ >= MAX_GAPS)
            continue;
        add_cause(rows, cause);
        if (cause->sampled_percent > 0)
            value_set_flag(section, "sampled", true);
    }
    if (count > MAX_GAPS)
        value_set_count(section, "more_causes", count - MAX_GAPS);
    value_set(values, "causes", count > 0 ? section : NULL);
}

static void set_failed_gates(Value *values, Str lines) {
    value_set_flag(values, "has_failed_gates", lines.size > 0);
    Value *gates = value_set_list(values, "failed_gates");
    Str line;
    for (int i = 0; i < MAX_GATES && str_next_line(&lines, &line); i++)
        set_markdown_within(value_add_object(gates), "message", line, MAX_GATE_BYTES);
    value_set_flag(values, "more_failed_gates", lines.size > 0);
}

static void set_warnings(Value *values, const Notices *notices) {
    Value *list = value_set_list(values, "warnings");
    VECTOR_EACH (const Notice, notice, notices_list(notices)) {
        if (notice_is_expected(notice->kind))
            continue;
        Value *item = value_add_object(list);
        set_markdown(item, "cause", str_from(notice->kind->cause));
        set_markdown(item, "example", str_from(notice->examples[0]));
        value_set_count(item, "count", notice->count);
    }
}

static void fill_summary(Value *values, const Digest *digest) {
    set_warnings(values, digest->notices);
    set_markdown(values, "title", str_from(digest->title));
    set_totals(values, &digest->totals);
    set_failed_gates(values, digest->failed_gates);
    if (digest->change) {
        Value *change = value_set_object(values, "change");
        change_set_figures(change, digest->change, set_markdown);
        set_changed_files(change, digest->change);
    }
    if (digest->gaps) {
        set_gaps(values, digest);
        set_causes(values, digest);
    }
}

static void fill_badge(Value *values, const Digest *digest) {
    static const char *const levels[] = {"low", "medium", "high"};
    set_tally(values, digest->totals.of[METRIC_LINES]);
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        value_set_flag(values, levels[i], str_equal(digest->level, str_from(levels[i])));
}

const DigestFormat *digest_format_at(size_t index) {
    static const DigestFormat formats[] = {
        {"markdown", "summary.md", fill_summary},
        {"badge", "badge.svg", fill_badge},
    };
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}

bool digest_render(Buffer *out, const DigestFormat *format, const Digest *digest, Error *error) {
    Theme theme = {0};
    bool ok = theme_load(&theme, digest->templates, error);
    if (ok) {
        Arena arena = {0};
        Value *values = value_new_object(&arena);
        format->fill(values, digest);
        Renderer *renderer = renderer_new(theme.templates);
        ok = template_render(renderer, (Rendering){.template = format->template, .values = values},
                             out, error);
        renderer_free(renderer);
        arena_free(&arena);
    }
    theme_free(&theme);
    return ok;
}
