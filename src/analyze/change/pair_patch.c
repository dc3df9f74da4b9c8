/* A patch's paths are tried from its folder first. The rest may all lie under one other folder, as
 * when the coverage comes from another machine. */
#include "analyze/change/pairing.h"
#include "analyze/change/path_shift.h"
#include "base/path.h"
#include "source/language.h"

static const NoticeKind stale_notice = {
    .id = "patch-stale",
    .cause = "added lines are not where the diff puts them in the source",
    .remedy = "make the diff from the old version to the one that was built, in that order",
    .flags = NOTICE_FAILS_CHANGE_GATES,
};

/* A file of the patch that no current file has been found for yet. */
typedef struct {
    const FilePatch *patch;
    Str name;
    bool on_disk;
} Loose;

typedef struct {
    Pairing *pairing;
    const ChangeInputs *inputs;
    const Coverage *coverage;
    VECTOR(Loose) loose;
    PathShift shift;
    size_t matched;
    bool anchored; /* some coverage is of source files in the patch's folder */
    Map unplaced;  /* the base names of unmatched files whose source was not found */
    Map kinds;     /* of the files that have coverage */
    Buffer path;
    SourceText source;
} Matcher;

/* What the two names of a file end in: src/a.c for old/src/a.c and new/src/a.c. */
static Str common_ending(Str path, Str other) {
    Str folder;
    while (!path_ends_in(other, path))
        if (!str_cut(path, '/', &folder, &path))
            return STR("");
    return path;
}

/* One of the file's paths, without the folder that only says which tree it is in. */
static Str name_in_tree(const FilePatch *file, const Name *path) {
    Str name = name_str(path);
    if (!file->typed_paths)
        return name;
    Str common = common_ending(name_str(file->new_path), name_str(file->old_path));
    if (common.size > 0)
        return common;
    if (!str_strip_prefix(&name, STR("a/")))
        str_strip_prefix(&name, STR("b/"));
    return name;
}

static const Name *in_patch_folder(Matcher *matcher, Str name) {
    return name_intern(matcher->inputs->names,
                       path_normalise(&matcher->path, matcher->inputs->patch_folder, name));
}

static const Name *shifted(Matcher *matcher, Str name) {
    if (!path_shift_apply(matcher->shift, name, &matcher->path))
        return NULL;
    return name_intern(matcher->inputs->names, buffer_str(&matcher->path));
}

static bool load_source(Matcher *matcher, const Name *path) {
    const SourceProvider *sources = &matcher->inputs->current->sources;
    return sources->load && sources->load(sources->context, path, &matcher->source);
}

static bool attach(Matcher *matcher, const FilePatch *patch, const Name *path) {
    const FileCoverage *file = path ? coverage_find(matcher->coverage, path) : NULL;
    if (!file)
        return false;
    FilePair *pair = &matcher->pairing->pairs.items[file - matcher->coverage->files.items];
    if (pair->patch)
        return false;
    pair->patch = patch;
    matcher->matched++;
    return true;
}

static void match_in_folder(Matcher *matcher, const FilePatch *patch) {
    Loose loose = {.patch = patch, .name = name_in_tree(patch, patch->new_path)};
    if (patch->new_path) {
        const Name *as_typed = in_patch_folder(matcher, name_str(patch->new_path));
        const Name *in_tree = in_patch_folder(matcher, loose.name);
        if (attach(matcher, patch, as_typed) || attach(matcher, patch, in_tree))
            return;
        loose.on_disk = load_source(matcher, in_tree);
    }
    VECTOR_PUSH(&matcher->loose, loose);
}

/* A file that is in the folder, like the measured ones, is simply not measured. But a whole path
 * that is found again outside the folder is too much of a coincidence. */
static bool may_be_elsewhere(const Matcher *matcher, const Loose *loose) {
    return loose->patch->new_path &&
           (!loose->on_disk || !matcher->anchored || path_folder(loose->name).size > 0);
}

/* The patch's whole path must be the end of the coverage's, which if relative starts at the root.
 */
static bool shift_is_plausible(const void *context, PathShift shift) {
    const Matcher *matcher = context;
    Str folders = shift.from;
    if (str_strip_suffix(&folders, STR("/")) &&
        (shift.to.size > 0 || !str_equal(common_ending(folders, matcher->inputs->root), folders)))
        return false;
    return matcher->matched == 0 || !str_starts_with(shift.to, matcher->inputs->patch_folder);
}

static bool match_shifted(Matcher *matcher, const Loose *loose) {
    const Name *path = may_be_elsewhere(matcher, loose) ? shifted(matcher, loose->name) : NULL;
    if (loose->on_disk && path_is_within(name_str(path), matcher->inputs->patch_folder, NULL))
        return false;
    return attach(matcher, loose->patch, path);
}

static void match_elsewhere(Matcher *matcher) {
    PathList wanted = {0}, known = {0};
    VECTOR_EACH (const Loose, loose, &matcher->loose)
        if (may_be_elsewhere(matcher, loose))
            VECTOR_PUSH(&wanted, loose->name);
    VECTOR_EACH (const FilePair, pair, &matcher->pairing->pairs)
        if (!pair->patch)
            VECTOR_PUSH(&known, name_str(pair->now->path));
    matcher->shift = path_shift_find(&wanted, &known, shift_is_plausible, matcher);
    VECTOR_FREE(&wanted);
    VECTOR_FREE(&known);

    size_t matched_in_folder = matcher->matched, kept = 0;
    VECTOR_EACH (const Loose, loose, &matcher->loose)
        if (!match_shifted(matcher, loose))
            matcher->loose.items[kept++] = *loose;
    matcher->loose.count = kept;
    /* From here on the shift only says where old paths are. */
    if (matcher->matched - matched_in_folder <= matched_in_folder)
        matcher->shift = (PathShift){0};
}

/* The file's suffix, with one value for all of the C family. */
static uint64_t kind_of(Str path) {
    Str stem, suffix;
    if (!str_cut_last(path_base_name(path), '.', &stem, &suffix))
        return str_hash(path); /* such as a program */
    return language_of(path)->id <= LANGUAGE_CXX ? 0 : str_hash(suffix);
}

static void survey_coverage(Matcher *matcher) {
    VECTOR_EACH (const FileCoverage, file, &matcher->coverage->files) {
        Str path = name_str(file->path);
        map_set(&matcher->kinds, kind_of(path), 0);
        matcher->anchored |=
            file->has_source && path_is_within(path, matcher->inputs->patch_folder, NULL);
    }
}

static const Name *in_current_tree(Matcher *matcher, Str name) {
    const Name *path = shifted(matcher, name);
    return path ? path : in_patch_folder(matcher, name);
}

/* Documents, build scripts and other languages than the measured ones never have data. Nor have
 * tests, in a project that does not measure them. */
static bool ought_to_have_data(const Matcher *matcher, Str path) {
    const TreeFacts *tree = &matcher->inputs->tree;
    return map_get(&matcher->kinds, kind_of(path)) != MAP_ABSENT &&
           !str_equal(path_base_name(path), STR("build.rs")) &&
           pairing_keeps(matcher->pairing, path) &&
           (matcher->pairing->measures_tests || !tree->is_test(tree->context, path));
}

static void note_unplaced(Matcher *matcher) {
    VECTOR_EACH (const FilePair, pair, &matcher->pairing->pairs)
        if (!pair->patch && !pair->now->has_source)
            map_set(&matcher->unplaced, str_hash(path_base_name(pair->now->name)), 0);
}

/* Whether the file surely has no coverage, rather than coverage under another path. */
static bool is_unmeasured(const Matcher *matcher, const Loose *loose) {
    if (!matcher->anchored)
        return matcher->matched > 0;
    return (loose->on_disk || matcher->matched > 0) &&
           map_get(&matcher->unplaced, str_hash(path_base_name(loose->name))) == MAP_ABSENT;
}

static void add_unmatched(Matcher *matcher, const Loose *loose) {
    FilePair pair = {.patch = loose->patch};
    if (loose->patch->new_path) {
        const Name *in_tree = in_current_tree(matcher, loose->name);
        pair.path = loose->on_disk ? in_patch_folder(matcher, loose->name) : in_tree;
        bool adds_code = patch_adds(loose->patch, 1, UINT32_MAX) &&
                         ought_to_have_data(matcher, name_str(in_tree));
        pair.expects_data = adds_code && is_unmeasured(matcher, loose);
        if (adds_code && !pair.expects_data && !matcher->pairing->stray_patch_path)
            matcher->pairing->stray_patch_path = name_intern(matcher->inputs->names, loose->name);
    }
    VECTOR_PUSH(&matcher->pairing->pairs, pair);
}

static void add_unseen(Matcher *matcher, const UnseenFile *file) {
    const Name *path = in_patch_folder(matcher, name_str(file->path));
    if (coverage_find(matcher->coverage, path) || ought_to_have_data(matcher, name_str(path)))
        VECTOR_PUSH(&matcher->pairing->unseen, (UnseenFile){path, file->tracked});
}

static void check_against_source(Matcher *matcher, const FilePair *pair) {
    if (!pair->now || !pair->now->has_source || !load_source(matcher, pair->now->path))
        return;
    VECTOR_EACH (const Edit, edit, &pair->patch->edits) {
        if (edit->text_hash != 0 &&
            edit->text_hash != patch_line_hash(source_line(&matcher->source, edit->new_line))) {
            notices_add(matcher->inputs->notices, &stale_notice, 1, "%.*s:%u",
                        STR_SHOWN(pair->now->name), edit->new_line);
            return;
        }
    }
}

void pair_patch(Pairing *pairing) {
    const ChangeInputs *inputs = pairing->inputs;
    Matcher matcher = {
        .pairing = pairing, .inputs = inputs, .coverage = &inputs->current->coverage};
    survey_coverage(&matcher);
    VECTOR_EACH (const FilePatch, patch, &inputs->patch->files)
        match_in_folder(&matcher, patch);
    match_elsewhere(&matcher);
    note_unplaced(&matcher);
    VECTOR_EACH (const Loose, loose, &matcher.loose)
        add_unmatched(&matcher, loose);
    VECTOR_EACH (FilePair, pair, &pairing->pairs) {
        const FilePatch *patch = pair->patch;
        if (!patch)
            continue;
        check_against_source(&matcher, pair);
        if (patch->old_path && !patch->copied)
            pair->old_path = in_current_tree(&matcher, name_in_tree(patch, patch->old_path));
    }
    VECTOR_EACH (const UnseenFile, file, &inputs->patch->unseen)
        add_unseen(&matcher, file);
    VECTOR_FREE(&matcher.loose);
    map_free(&matcher.kinds);
    map_free(&matcher.unplaced);
    buffer_free(&matcher.path);
    source_free(&matcher.source);
}
