/* The table of lcov --list, laid out to the column as in 1.16, because scripts cut it up. */
#include "base/escape.h"
#include "base/number.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/compat/lcov/job.h"

enum {
    LISTED_METRICS = METRIC_BRANCHES + 1,
    RATE_WIDTH = 5,
    LEAST_WIDTH = 41,
    MAX_WIDTH = 10000,
    LEAST_BLANKS = 4,
    MAX_BLANKS = 8,
};

static const int wide_counts[LISTED_METRICS] = {6, 5, 6}, narrow_counts[LISTED_METRICS] = {5, 3, 4};

typedef struct {
    Str prefix; /* the folder that most names are shown from, with its last slash; may be empty */
    bool full_paths;
    size_t name_width;
    const int *count_widths;
} Layout;

static size_t figures_width(const int *count_widths) {
    size_t width = 0;
    for (int i = 0; i < LISTED_METRICS; i++)
        width += (size_t)count_widths[i] + RATE_WIDTH + 2;
    return width;
}

typedef struct {
    Str folder;
    size_t files, too_long;
} Candidate;

/* The folder with the most files, and then the deepest, below which few names need shortening. */
static Str choose_prefix(const Coverage *coverage, size_t room, double most_long_percent) {
    VECTOR(Candidate) candidates = {0};
    Map by_folder = {0};
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        for (size_t i = 0; i < file->path->size && file->records.lines.count > 0; i++) {
            if (file->path->text[i] != '/')
                continue;
            Str folder = {file->path->text, i + 1};
            size_t index = map_index(&by_folder, str_hash(folder), candidates.count);
            if (index >= candidates.count)
                VECTOR_PUSH(&candidates, (Candidate){.folder = folder});
            candidates.items[index].files++;
            candidates.items[index].too_long += file->path->size - GREATER(i, 1) - 1 > room;
        }
    Candidate best = {0};
    VECTOR_EACH (const Candidate, candidate, &candidates)
        if (percent_of(candidate->too_long, candidate->files) <= most_long_percent &&
            (candidate->files != best.files ? candidate->files > best.files
                                            : candidate->folder.size > best.folder.size))
            best = *candidate;
    VECTOR_FREE(&candidates);
    map_free(&by_folder);
    return best.folder;
}

/* The name in a file's row. `folder` gets the rest of its path, for the heading above. */
static Str row_name(const Layout *layout, Str path, Str *folder) {
    Str name = path;
    if (!layout->full_paths && !str_equal(layout->prefix, STR("/")) &&
        (layout->prefix.size == 0 || !str_strip_prefix(&name, layout->prefix)))
        name = path_base_name(path);
    *folder = str_take(path, path.size - name.size);
    return name;
}

static void fit_columns(Layout *layout, const Coverage *coverage, size_t width) {
    size_t names = strlen("Filename");
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        Str folder, name = row_name(layout, name_str(file->path), &folder);
        if (file->records.lines.count > 0)
            names = GREATER(names, name.size);
    }
    bool fits = layout->full_paths || names + figures_width(wide_counts) <= width;
    layout->count_widths = fits ? wide_counts : narrow_counts;
    size_t padded = names + LESSER(GREATER(names / 2, LEAST_BLANKS), MAX_BLANKS);
    layout->name_width =
        layout->full_paths ? names : LESSER(padded, width - figures_width(layout->count_widths));
}

static void add_rate(Buffer *out, Tally tally) {
    Buffer rate = {0};
    if (tally.found == 0)
        buffer_add_byte(&rate, '-');
    else
        buffer_add_rounded_percent(&rate, percent_of(tally.hit, tally.found),
                                   tally.hit < tally.found);
    buffer_add_text(&rate, tally.found > 0 ? "%" : "");
    buffer_format(out, "|%*s ", RATE_WIDTH, buffer_text(&rate));
    buffer_free(&rate);
}

static void add_count(Buffer *out, uint64_t count, int width) {
    static const char *const units[] = {"", "k", "M"};
    size_t start = out->size;
    for (size_t i = 0; i < COUNT_OF(units); i++, count /= 1000) {
        buffer_format(out, "%*llu%s", width - (i > 0), (unsigned long long)count, units[i]);
        if (out->size - start <= (size_t)width)
            return;
        out->size = start;
    }
    buffer_format(out, "%*s", width, "#");
}

static void add_figures(Buffer *out, const Layout *layout, const Totals *totals) {
    for (int i = 0; i < LISTED_METRICS; i++) {
        add_rate(out, totals->of[i]);
        add_count(out, totals->of[i].found, layout->count_widths[i]);
    }
    buffer_add_byte(out, '\n');
}

static void add_name(Buffer *out, Str name, size_t width) {
    if (name.size <= width) {
        escape_terminal(out, name);
        buffer_add_repeated(out, ' ', width - name.size);
        return;
    }
    size_t kept = width - strlen("..."), tail = kept / 2;
    escape_terminal(out, str_take(name, kept - tail));
    buffer_add_text(out, "...");
    escape_terminal(out, str_drop(name, name.size - tail));
}

static void add_rule(Buffer *out, const Layout *layout) {
    buffer_add_repeated(out, '=', layout->name_width + figures_width(layout->count_widths));
    buffer_add_byte(out, '\n');
}

static void add_headings(Buffer *out, const Layout *layout) {
    static const char *const titles[LISTED_METRICS] = {"Lines", "Functions", "Branches"};
    add_name(out, STR(""), layout->name_width);
    for (int i = 0; i < LISTED_METRICS; i++)
        buffer_format(out, "|%-*s", RATE_WIDTH + 1 + layout->count_widths[i], titles[i]);
    buffer_add_byte(out, '\n');
    add_name(out, STR("Filename"), layout->name_width);
    for (int i = 0; i < LISTED_METRICS; i++)
        buffer_format(out, "|%-*s %*s", RATE_WIDTH, "Rate", layout->count_widths[i], "Num");
    buffer_add_byte(out, '\n');
    add_rule(out, layout);
}

static void add_rows(Buffer *out, const Layout *layout, const Coverage *coverage, bool fold) {
    bool headed = !layout->full_paths && !str_equal(layout->prefix, STR("/")), first = true;
    Str last_folder = {0};
    Totals sum = {0};
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        if (file->records.lines.count == 0)
            continue;
        Str folder, name = row_name(layout, name_str(file->path), &folder);
        if (headed && (first || !str_equal(folder, last_folder))) {
            buffer_add_text(out, first ? "[" : "\n[");
            escape_terminal(out, folder.size > 0 ? folder : STR("/"));
            buffer_add_text(out, "]\n");
        }
        first = false;
        last_folder = folder;
        Totals totals = totals_of_records(&file->records, fold);
        totals_add(&sum, &totals);
        add_name(out, name, layout->name_width);
        add_figures(out, layout, &totals);
    }
    add_rule(out, layout);
    buffer_format(out, "%*s", (int)layout->name_width, "Total:");
    add_figures(out, layout, &sum);
}

bool job_list(Job *job, const Coverage *coverage) {
    Error *error = &job->run.error;
    double width = 80, most_long_percent = 20;
    if (!setting_number(&job->settings, SET_LIST_WIDTH, &width, error) ||
        !setting_number(&job->settings, SET_LIST_TRUNCATE, &most_long_percent, error))
        return false;
    if (width < LEAST_WIDTH || width > MAX_WIDTH)
        return FAIL(error, "lcov_list_width is out of range (%d to %d)", LEAST_WIDTH, MAX_WIDTH);
    Layout layout = {.prefix = choose_prefix(coverage, (size_t)width - figures_width(narrow_counts),
                                             most_long_percent),
                     .full_paths = setting_on(&job->settings, SET_LIST_FULL_PATH, false)};
    fit_columns(&layout, coverage, (size_t)width);
    Buffer out = {0};
    add_headings(&out, &layout);
    add_rows(&out, &layout, coverage, option_given(&job->arguments, OPT_FOLD_INSTANCES));
    bool ok = output_replace(NULL, buffer_str(&out), error);
    buffer_free(&out);
    return ok;
}
