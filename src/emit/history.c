#include "emit/history.h"

void history_write(Buffer *out, const History *history) {
    buffer_format(out, "%s %d\n%s\n", HISTORY_TITLE, HISTORY_VERSION, HISTORY_HEADING);
    VECTOR_EACH (const HistoryEntry, entry, history) {
        buffer_add_u64(out, entry->time);
        for (int i = 0; i < HISTORY_METRICS; i++) {
            buffer_add_byte(out, ' ');
            buffer_add_u64(out, entry->hit[i]);
            buffer_add_byte(out, ' ');
            buffer_add_u64(out, entry->found[i]);
        }
        buffer_add_byte(out, '\n');
    }
}
