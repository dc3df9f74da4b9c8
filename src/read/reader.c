#include "read/reader.h"

const NoticeKind negative_counts_notice = {
    "negative-count",
    "counters contradict each other, which makes some counts negative and unreliable",
    "if threads race on them, compile with -fprofile-update=atomic", false};
