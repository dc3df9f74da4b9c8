/* What both counter readers may have to say. */
#ifndef COVLAP_READ_COUNTERS_NOTICES_H
#define COVLAP_READ_COUNTERS_NOTICES_H

#include "base/notice.h"

extern const NoticeKind counters_cut_off;

#endif
