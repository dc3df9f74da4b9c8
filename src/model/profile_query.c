/* Questions to a finished profile. */
#include "model/profile.h"

static const NoticeKind several_events = {"several-events",
                                          "the profile has several events, and only one is shown",
                                          "pick another with --event", NOTICE_EXPECTED};

static bool is_modifier(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '\0' || !strchr("ukhpPGHSDIWebR", text.data[i]))
            return false;
    return true;
}

static bool only_sampling_terms(Str terms) {
    Str term, key, value;
    while (str_next_field(&terms, ',', &term))
        if (!str_cut(term, '=', &key, &value) ||
            !(str_equal(key, STR("period")) || str_equal(key, STR("freq")) ||
              str_equal(key, STR("call-graph"))))
            return false;
    return true;
}

Str event_base_name(Str name) {
    Str before, after, base, terms;
    if (str_cut_last(name, ':', &before, &after) && is_modifier(after))
        name = before;
    if (!str_cut_last(name, '/', &before, &after) || !is_modifier(after) ||
        !str_cut(before, '/', &base, &terms))
        return name;
    /* In "cpu_core/cycles/u" the terms are what is counted. */
    return only_sampling_terms(terms) ? base : str_take(name, before.size + 1);
}

static bool is_kind_of_core(Str unit) {
    static const char *const prefixes[] = {"cpu_core", "cpu_atom", "cpu_lowpower",
                                           "armv8_",   "armv9_",   "apple_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts_with(unit, str_from(prefixes[i])))
            return true;
    return false;
}

/* A raw code, as in "cpu_core/event=0x3c/", can mean something else on each kind of core. */
void event_add_name_for_all_cores(Buffer *out, Str name) {
    Str unit, terms, modifiers, event;
    if (!str_cut(name, '/', &unit, &terms) || !is_kind_of_core(unit) ||
        !str_cut_last(terms, '/', &terms, &modifiers) || !str_next_field(&terms, ',', &event) ||
        str_contains(event, STR("=")) || !only_sampling_terms(terms)) {
        buffer_add(out, name);
        return;
    }
    str_strip_prefix(&modifiers, STR(":"));
    buffer_add(out, event);
    buffer_add_text(out, modifiers.size > 0 && !str_contains(event, STR(":")) ? ":" : "");
    buffer_add(out, modifiers);
}

static void list_events(const Profile *profile, Buffer *out) {
    enum { MAX_LISTED = 12 };
    for (size_t i = 0; i < LESSER(profile->events.count, MAX_LISTED); i++)
        buffer_format(out, "%s%.*s", i ? ", " : "",
                      STR_SHOWN(name_str(profile->events.items[i]->name)));
    if (profile->events.count > MAX_LISTED)
        buffer_format(out, " and %zu more", profile->events.count - MAX_LISTED);
}

const ProfileEvent *profile_find_event(const Profile *profile, const char *name, Error *error) {
    if (!name)
        return profile->events.items[0];
    const ProfileEvent *similar = NULL;
    size_t similar_count = 0;
    Buffer wanted = {0};
    event_add_name_for_all_cores(&wanted, str_from(name));
    for (size_t i = 0; i < profile->events.count; i++) {
        const ProfileEvent *event = profile->events.items[i];
        bool exact = str_equal(name_str(event->name), buffer_str(&wanted));
        if (exact ||
            str_equal_ignoring_case(event_base_name(name_str(event->name)), buffer_str(&wanted))) {
            similar = event;
            similar_count = exact ? 1 : similar_count + 1;
        }
        if (exact)
            break;
    }
    buffer_free(&wanted);
    if (similar_count == 1)
        return similar;
    Buffer names = {0};
    list_events(profile, &names);
    error_set(error, "--event %s fits %s of the profile's events: %s", name,
              similar_count ? "several" : "none", buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

const ProfileEvent *profile_choose_event(const Profile *profile, const char *name, Notices *notices,
                                         Error *error) {
    if (!name && profile->events.count > 1) {
        Buffer names = {0};
        list_events(profile, &names);
        notices_add(notices, &several_events, 1, "the first of %s", buffer_text(&names));
        buffer_free(&names);
    }
    return profile_find_event(profile, name, error);
}

static bool is_system_library(const Name *module) {
    Str path = name_str(module);
    return (str_starts_with(path, STR("/usr/lib")) || str_starts_with(path, STR("/lib")) ||
            str_starts_with(path, STR("lib")) || str_starts_with(path, STR("ld-"))) &&
           str_contains(path, STR(".so"));
}

const char *profile_explain_no_lines(Buffer *out, const Profile *profile) {
    static const char *const words[][2] = {
        [NO_LINES_NO_FILE] = {"is not on this machine", "name a copy of it with --binary"},
        [NO_LINES_OTHER_BUILD] = {"has changed since it was recorded",
                                  "name the recorded one with --binary"},
        [NO_LINES_NO_DEBUG_INFO] = {"has no debug information",
                                    "build it with -g, or name its debug file with --binary"},
        [NO_LINES_NO_SYMBOLS] = {"has no symbols with offsets in the recording",
                                 "give perf.data itself"},
    };
    const LinelessModule *example = NULL;
    size_t count = 0;
    VECTOR_EACH (const LinelessModule, each, &profile->lineless)
        if (!is_system_library(each->module) && count++ == 0)
            example = each;
    bool has_lines = false;
    VECTOR_EACH (const ProfileFrame, frame, &profile->frames)
        has_lines |= frame->position.line > 0;
    if (!example && !has_lines) {
        example = profile->lineless.items;
        count = profile->lineless.count;
    }
    if (!example)
        return NULL;
    buffer_format(out, "%s %s", example->module->text, words[example->reason][0]);
    if (count > 1)
        buffer_format(out, ", and %zu more %s no lines", count - 1,
                      count == 2 ? "module has" : "modules have");
    return words[example->reason][1];
}

void profile_sum_groups(const ProfileEvent *event, const uint32_t *group_of_frame,
                        GroupWeight *sums, size_t group_count) {
    /* Nodes before a group's mark lie below a node that has been counted for it. */
    uint32_t *counted_until = allocate_zeroed(group_count, sizeof *counted_until);
    const CallNode *nodes = event->nodes.items;
    for (size_t i = 0; i < event->nodes.count; i++) {
        const CallNode *node = &nodes[i];
        if (node->parent == PROFILE_NONE)
            continue;
        uint32_t group = group_of_frame[node->frame];
        uint32_t owner = group_of_frame[nodes[node->real].frame];
        if (owner != PROFILE_NONE)
            weight_add(&sums[owner].self, node->self);
        if (group != PROFILE_NONE && i >= counted_until[group]) {
            weight_add(&sums[group].inclusive, node->total);
            counted_until[group] = node->end;
        }
    }
    free(counted_until);
}
