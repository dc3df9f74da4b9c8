/* Text on its way to a terminal. */
#ifndef COVLAP_EMIT_GAPS_PRINTER_H
#define COVLAP_EMIT_GAPS_PRINTER_H

#include "base/escape.h"

typedef struct {
    Buffer *out;
    Buffer text; /* pending, and not yet escaped */
    bool color;
} Printer;

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define CYAN "\033[36m"

/* Moves the pending text to the output, in a colour unless that is NULL. */
static inline void printer_flush(Printer *printer, const char *color) {
    bool colored = color && printer->color;
    buffer_add_text(printer->out, colored ? color : "");
    escape_terminal(printer->out, buffer_str(&printer->text));
    buffer_add_text(printer->out, colored ? "\033[0m" : "");
    printer->text.size = 0;
}

#endif
