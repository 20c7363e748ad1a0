#include "build/compile/words.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n\f\v";

static bool is_escape(const char *at, char quote, enum quoting quoting) {
    if (at[0] != '\\' || !at[1])
        return false;
    if (quoting == QUOTING_RESPONSE || !quote)
        return true;
    return quote == '"' && strchr("\"\\$`\n", at[1]);
}

/* Returns the end of the word, or null if it ends inside quotes. */
static const char *read_word(const char *at, enum quoting quoting, struct buffer *word) {
    char quote = 0;
    for (; *at && (quote || !strchr(blanks, *at)); at++) {
        if (is_escape(at, quote, quoting)) {
            if (*++at != '\n')
                buffer_append(word, at, 1);
        } else if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            buffer_append(word, at, 1);
        }
    }
    return quote ? NULL : at;
}

bool words_split(const char *line, enum quoting quoting, struct string_list *words) {
    struct buffer word = {0};
    while (line && *(line += strspn(line, blanks))) {
        if (string_starts_with(line, "\\\n")) {
            line += 2;
            continue;
        }
        line = read_word(line, quoting, &word);
        list_push(words, string_copy(buffer_string(&word)));
        buffer_consume(&word, word.size);
    }
    buffer_deinit(&word);
    return line != NULL;
}

struct expansion {
    const char *directory;
    size_t budget; /* bytes that may still be read */
    int files;
    struct string_list words;
};

static char *read_response_file(struct expansion *expansion, const char *name, struct string_list *words) {
    char *path = path_resolve(expansion->directory, name);
    struct buffer text = {0};
    char *problem = NULL;
    if (!file_read(path, expansion->budget, &text)) {
        problem = errno == EFBIG ? string_format("its response files exceed %d MB", RESPONSE_FILE_LIMIT >> 20)
                                 : string_format("the response file %s can't be read (%s)", path, strerror(errno));
    } else {
        if (!words_split(text_skip_mark(buffer_string(&text)), QUOTING_RESPONSE, words))
            problem = string_format("a quote is not closed in the response file %s", path);
        expansion->budget -= text.size;
    }
    buffer_deinit(&text);
    free(path);
    return problem;
}

static char *expand(struct expansion *expansion, const struct string_list *words, int depth) {
    char *problem = NULL;
    for (size_t i = 0; i < words->count && !problem; i++) {
        const char *word = words->items[i];
        if (word[0] != '@') {
            list_push(&expansion->words, string_copy(word));
            continue;
        }
        if (depth == RESPONSE_FILE_DEPTH)
            return string_format("its response files nest more than %d deep at %s", RESPONSE_FILE_DEPTH, word);
        if (++expansion->files > RESPONSE_FILE_COUNT)
            return string_format("it reads more than %d response files", RESPONSE_FILE_COUNT);
        struct string_list inner = {0};
        problem = read_response_file(expansion, word + 1, &inner);
        if (!problem)
            problem = expand(expansion, &inner, depth + 1);
        list_deinit(&inner, free);
    }
    return problem;
}

char *words_expand_response_files(struct string_list *words, const char *directory) {
    struct expansion expansion = {.directory = directory, .budget = RESPONSE_FILE_LIMIT};
    char *problem = expand(&expansion, words, 0);
    list_deinit(words, free);
    *words = expansion.words;
    return problem;
}

bool words_add_to_response(struct buffer *response, const char *word) {
    for (const char *at = word; *at; at++)
        buffer_append(response, (const char[]){'\\', *at}, 2);
    buffer_append(response, "\n", 1);
    return *word;
}

bool word_matches(const char *word, const char *const *patterns) {
    for (; *patterns; patterns++) {
        /* A large database has millions of such pairs, nearly all of which differ in their first letters. */
        size_t literal = strcspn(*patterns, "*?[");
        if (strncmp(*patterns, word, literal) == 0 && fnmatch(*patterns, word, 0) == 0)
            return true;
    }
    return false;
}
