#include "base/escape.h"

#include "base/byte_block.h"
#include "base/number.h"

#define REPLACEMENT STR("\xef\xbf\xbd")

/* What to write for a printable ASCII byte, if not the byte itself. */
typedef struct {
    char text[7];
    uint8_t size;
} Substitute;

typedef struct {
    Substitute of[128];
    bool beyond_markup; /* some byte has one that is not among &<>"\ */
} Substitutes;

#define SUBSTITUTE(byte, text) .of[byte] = {text, sizeof(text) - 1}

typedef enum {
    CONTROLS_KEPT,
    CONTROLS_BUT_SPACING,
    CONTROLS_PICTURED,
    CONTROLS_AS_SCRIPT
} Controls;

/* The size of the well-formed multi-byte character at `at`, or 0. */
static size_t character_size(const unsigned char *at, const unsigned char *end) {
    size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    if (*at < 0xc2 || *at > 0xf4 || (size_t)(end - at) < size)
        return 0;
    uint32_t code = *at & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    bool valid = code >= lowest[size] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) &&
                 code != 0xfffe && code != 0xffff; /* XML forbids these two */
    return valid ? size : 0;
}

static void add_control(Buffer *out, unsigned char byte, Controls controls) {
    if (controls == CONTROLS_KEPT ||
        (controls == CONTROLS_BUT_SPACING && (byte == '\t' || byte == '\n'))) {
        buffer_add_byte(out, (char)byte);
    } else if (controls == CONTROLS_AS_SCRIPT && (byte == '\t' || byte == '\n')) {
        buffer_add(out, byte == '\t' ? STR("\\t") : STR("\\n"));
    } else {
        buffer_add(out, STR("\xe2\x90"));
        buffer_add_byte(out, (char)(byte == 0x7f ? 0xa1 : 0x80 + byte));
    }
}

static inline bool is_printable(unsigned char byte) {
    return byte >= 0x20 && byte < 0x7f;
}

/* Names of templates have a bracket every few bytes, where a branch would be mispredicted. */
static inline char *put_printable(char *to, unsigned char byte, const Substitutes *substitutes) {
    const Substitute *substitute = &substitutes->of[byte];
    size_t size = substitute->size, kept = size == 0;
    *to = (char)byte;
    memcpy(to + kept, substitute, sizeof *substitute);
    return to + kept + size;
}

/* Which of a block's bytes are not printable ASCII, or are among &<>"\. */
static inline unsigned special_bits(const unsigned char *at) {
    ByteBlock block = byte_block_at(at);
    return byte_block_bits((block < ' ') | (block == 0x7f) | (block == '&') | (block == '<') |
                           (block == '>') | (block == '"') | (block == '\\'));
}

static bool is_long_and_ordinary(const unsigned char *at, const unsigned char *end) {
    if (end - at < BYTE_BLOCK_SIZE)
        return false;
    for (; end - at > BYTE_BLOCK_SIZE; at += BYTE_BLOCK_SIZE)
        if (special_bits(at) != 0)
            return false;
    return special_bits(end - BYTE_BLOCK_SIZE) == 0;
}

/* Returns the first byte that is not printable ASCII, or some place on the way to it. */
static const unsigned char *add_printable(Buffer *out, const unsigned char *at,
                                          const unsigned char *end,
                                          const Substitutes *substitutes) {
    enum { MAX_AT_ONCE = 1024 };
    size_t size = LESSER((size_t)(end - at), MAX_AT_ONCE);
    char *to = buffer_reserve(out, (size + 1) * sizeof(Substitute));
    for (end = at + size; at < end; at++) {
        if (end - at >= BYTE_BLOCK_SIZE && !substitutes->beyond_markup) {
            int ordinary = __builtin_ctz(special_bits(at) | 1U << (BYTE_BLOCK_SIZE - 1));
            memcpy(to, at, BYTE_BLOCK_SIZE);
            at += ordinary;
            to += ordinary;
        }
        if (!is_printable(*at))
            break;
        to = put_printable(to, *at, substitutes);
    }
    out->size = (size_t)(to - out->data);
    return at;
}

static void escape(Buffer *out, Str text, const Substitutes *substitutes, Controls controls) {
    if (text.size == 0)
        return;
    const unsigned char *at = (const unsigned char *)text.data, *end = at + text.size;
    if (!substitutes->beyond_markup && is_long_and_ordinary(at, end)) {
        buffer_add(out, text);
        return;
    }
    while (at < end) {
        if (*at >= 0x80) {
            size_t size = character_size(at, end);
            bool c1_control = size == 2 && *at == 0xc2 && at[1] < 0xa0 && controls != CONTROLS_KEPT;
            buffer_add(out, size == 0 || c1_control ? REPLACEMENT : (Str){(const char *)at, size});
            at += size > 0 ? size : 1;
        } else if (!is_printable(*at)) {
            add_control(out, *at++, controls);
        } else {
            at = add_printable(out, at, end, substitutes);
        }
    }
}

static const Substitutes no_substitutes;

void escape_utf8(Buffer *out, Str text) {
    escape(out, text, &no_substitutes, CONTROLS_KEPT);
}

void escape_markup(Buffer *out, Str text) {
    static const Substitutes entities = {SUBSTITUTE('&', "&amp;"), SUBSTITUTE('<', "&lt;"),
                                         SUBSTITUTE('>', "&gt;"), SUBSTITUTE('"', "&quot;")};
    escape(out, text, &entities, CONTROLS_BUT_SPACING);
}

void escape_script(Buffer *out, Str text) {
    static const Substitutes quoted = {SUBSTITUTE('"', "\\\""), SUBSTITUTE('\\', "\\\\")};
    escape(out, text, &quoted, CONTROLS_AS_SCRIPT);
}

void escape_terminal(Buffer *out, Str text) {
    escape(out, text, &no_substitutes, CONTROLS_PICTURED);
}

void escape_markdown(Buffer *out, Str text) {
    static const Substitutes quoted = {
        SUBSTITUTE('\\', "\\\\"), SUBSTITUTE('`', "\\`"),     SUBSTITUTE('*', "\\*"),
        SUBSTITUTE('_', "\\_"),   SUBSTITUTE('[', "\\["),     SUBSTITUTE(']', "\\]"),
        SUBSTITUTE('|', "\\|"),   SUBSTITUTE('~', "\\~"),     SUBSTITUTE('#', "\\#"),
        SUBSTITUTE('$', "\\$"),   SUBSTITUTE('&', "&amp;"),   SUBSTITUTE('<', "&lt;"),
        SUBSTITUTE('>', "&gt;"),  SUBSTITUTE('@', "@\u200b"), /* or a forge would notify someone */
        .beyond_markup = true,
    };
    escape(out, text, &quoted, CONTROLS_PICTURED);
}

void escape_csv(Buffer *out, Str text) {
    static const Substitutes doubled = {SUBSTITUTE('"', "\"\"")};
    bool quoted = false;
    for (size_t i = 0; i < text.size && !quoted; i++)
        quoted = text.data[i] != '\0' && strchr(",;\"\n\t", text.data[i]) != NULL;
    Str visible = str_trim(text);
    if (quoted)
        buffer_add_byte(out, '"');
    if (visible.size > 0 && visible.data[0] != '\0' && strchr("=+-@", visible.data[0]) != NULL)
        buffer_add_byte(out, '\'');
    escape(out, text, &doubled, CONTROLS_BUT_SPACING);
    if (quoted)
        buffer_add_byte(out, '"');
}

void escape_url(Buffer *out, Str text) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
            (c != '\0' && strchr("-._~/", c) != NULL))
            buffer_add_byte(out, c);
        else
            buffer_format(out, "%%%02X", (unsigned char)c);
    }
}

size_t utf8_length(Str text) {
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += (text.data[i] & 0xc0) != 0x80;
    return length;
}

void escape_shell(Buffer *out, Str word) {
    bool plain = word.size > 0;
    for (size_t i = 0; i < word.size; i++) {
        char c = word.data[i];
        plain &= is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
                 (c && strchr("_-+=.,:/@%", c));
    }
    buffer_add_text(out, plain ? "" : "'");
    for (Str before; str_cut(word, '\'', &before, &word);) {
        buffer_add(out, before);
        buffer_add_text(out, "'\\''");
    }
    buffer_add(out, word);
    buffer_add_text(out, plain ? "" : "'");
}
