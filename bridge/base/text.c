#include "base/text.h"

#include "base/memory.h"

#include <limits.h>
#include <locale.h>
#include <string.h>

enum {
    LAST_IN_ONE_UNIT = 0xFFFF,
    LAST_CHARACTER = 0x10FFFF
};

void text_use_utf8(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
}

size_t text_character(const char *text, wint_t *character) {
    wchar_t decoded = 0;
    size_t size = mbrtowc(&decoded, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){0});
    *character = size <= MB_LEN_MAX && decoded <= LAST_CHARACTER ? (wint_t)decoded : WEOF;
    return *character == WEOF ? 1 : size;
}

const char *text_skip_mark(const char *text) {
    static const char mark[] = "\xEF\xBB\xBF";
    return text + (string_starts_with(text, mark) ? sizeof mark - 1 : 0);
}

const char *text_find_line(const char *text, int line) {
    for (; line > 1 && *text; line--) {
        text += strcspn(text, "\r\n");
        text += string_starts_with(text, "\r\n") ? 2 : *text != 0;
    }
    return text;
}

int text_utf16_column(const char *line, int in_bytes) {
    int column = 1, at = 0;
    while (at < in_bytes - 1 && line[at]) {
        wint_t character;
        at += (int)text_character(line + at, &character);
        column += character != WEOF && character > LAST_IN_ONE_UNIT ? 2 : 1;
    }
    return at < in_bytes - 1 ? column + in_bytes - 1 - at : column;
}
