#include "read/counters/notices.h"

const NoticeKind counters_cut_off = {
    .id = "counters-cut-off",
    .cause = "a counter capture is cut off, as when its process is killed; the complete packets "
             "or rows before the cut are kept",
    .remedy = "let the process end by itself to get the last values"};
