#include "build/compile/preamble/pragmas.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/lexer.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <string.h>

static bool leaves_pragma(const char *text) {
    static const char *const lasting[] = {"pack", "diagnostic", "optimize", "target", "visibility", "STDC", "scalar_"};
    struct lexer lexer = lexer_start(text);
    int depth = 0, pushed_macros = 0;
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        struct lexer inside = lexer_enter(token);
        if (token.kind != TOKEN_DIRECTIVE || !token_is(lexer_next(&inside), "pragma"))
            continue;
        int step = token_holds(token, "push") - token_holds(token, "pop");
        for (size_t i = 0; !depth && !step && i < sizeof lasting / sizeof *lasting; i++)
            if (token_holds(token, lasting[i]))
                return true;
        *(token_holds(token, "_macro") ? &pushed_macros : &depth) += step;
    }
    return depth || pushed_macros;
}

static bool file_has(const struct compile_request *request, const char *spelled, bool (*test)(const char *text)) {
    char *path = path_resolve(request->command->directory, spelled);
    const char *unsaved = overlay_text(request->overlay, path);
    struct buffer text = {0};
    bool found = unsaved ? test(unsaved) : file_read(path, SOURCE_SIZE_LIMIT, &text) && test(buffer_string(&text));
    buffer_deinit(&text);
    free(path);
    return found;
}

bool pragmas_last_beyond(struct command *command, const char *spelled) {
    return file_has(&(struct compile_request){.command = command}, spelled, leaves_pragma);
}

static bool tunes_warnings(const char *text) {
    return strstr(text, "GCC diagnostic") != NULL;
}

bool pragmas_may_explain(const struct compile_request *request, const struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < diagnostics->count; i++) {
        const struct diagnostic *message = diagnostics->items[i];
        const char *file = message->location.file;
        if (file && strstr(message->message, " [-W") &&
            !string_equal(path_name(file), path_name(request->command->source)) &&
            file_has(request, file, tunes_warnings))
            return true;
    }
    return false;
}
