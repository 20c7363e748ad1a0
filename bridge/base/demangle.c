#include "base/demangle.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* <cxxabi.h> is for C++ only. */
char *cxa_demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

char *demangle(const char *symbol) {
    return string_starts_with(symbol, "_Z") ? cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
}

char *demangle_words(const char *text) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$";
    struct buffer result = {0};
    while (*text) {
        size_t length = strspn(text, letters);
        char *word = memory_copy(text, length ? length : 1), *plain = demangle(word);
        buffer_format(&result, "%s", plain ? plain : word);
        text += strlen(word);
        free(plain);
        free(word);
    }
    return buffer_release(&result);
}
