#include "read/reader.h"

const NoticeKind negative_counts_notice = {
    "negative-count",
    "counters contradict each other, which makes some counts negative and unreliable",
    "if threads race on them, compile with -fprofile-update=atomic", NOTICE_FAILS_GATES};

const NoticeKind unusable_name_notice = {
    "unusable-name", "records or sections were left out, as a name in them is empty or unusable",
    "check the tool that wrote them", NOTICE_FAILS_GATES};

static const NoticeKind incomplete_input = {
    "incomplete-input", "inputs were made from data that was stale, cut short or missing",
    "mend what the notices said when covlap wrote them, and write them again",
    NOTICE_EXPECTED | NOTICE_FAILS_GATES};

void notice_incomplete_input(const Reading *reading) {
    notices_add(reading->notices, &incomplete_input, 1, "%s", input_name(reading->input));
}

void *reading_state(const Reading *reading, const InputFormat *format) {
    for (size_t i = 0; reading->joint && i < reading->joint->count; i++)
        if (reading->joint->items[i].format == format)
            return reading->joint->items[i].state;
    return NULL;
}

const NoticeKind counters_cut_off = {
    .id = "counters-cut-off",
    .cause = "a counter capture is cut off, as when its process is killed; the complete packets "
             "or rows before the cut are kept",
    .remedy = "let the process end by itself to get the last values",
    .flags = NOTICE_FAILS_GROWTH_GATE};
