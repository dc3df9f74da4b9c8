/* The file of --history. */
#ifndef COVLAP_EMIT_HISTORY_H
#define COVLAP_EMIT_HISTORY_H

#include "base/buffer.h"
#include "model/history.h"

void history_write(Buffer *out, const History *history);

#endif
