#include "build/compile/preamble/outline.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/lexer.h"
#include "build/compile/stamp.h"

#include <stdlib.h>
#include <string.h>

struct walk {
    struct outline *outline;
    char *folder;       /* the original file's folder, as the copy spells it */
    const char *copied; /* how far the original has been copied */
    size_t defined;     /* where the last #define ends in the copy */
    struct cut cut;     /* as it would be if the preamble ended here */
    bool leading;       /* still among the directives that a preamble may hold */
    bool included;      /* an #include has come since the last cut */
    int depth;          /* of conditionals */
};

/* The folder of the source as the command spells it, with its final slash; "" for a bare name. */
static char *spelled_folder(const struct command *command) {
    return memory_copy(command->source, (size_t)(path_name(command->source) - command->source));
}

/* A folder that the build spells relatively ends in "./" here, which no other path does, so that a prefix map can give
 * the headers in it their own spelling back. */
static char *absolute_folder(const struct command *command) {
    char *spelled = spelled_folder(command);
    char *folder = spelled[0] == '/' ? string_copy(spelled) : string_format("%s/%s./", command->directory, spelled);
    free(spelled);
    return folder;
}

static void copy_up_to(struct walk *walk, const char *end) {
    buffer_append(&walk->outline->text, walk->copied, (size_t)(end - walk->copied));
    walk->copied = end;
}

/* Returns false if the header is named by a macro. */
static bool read_include(struct walk *walk, struct token header) {
    if (token_is(header, "<"))
        return true;
    if (*header.start != '"' || header.length < 3)
        return false;
    char *path = string_format("%s%.*s", walk->folder, (int)header.length - 2, header.start + 1);
    if (header.start[1] != '/' && stamp_of(path).inode) {
        copy_up_to(walk, header.start + 1);
        buffer_append(&walk->outline->text, walk->folder, strlen(walk->folder));
    } else if (header.start[1] != '/') {
        footprint_add(&walk->outline->absent, FOOTPRINT_ABSENT, path);
    }
    /* The parts of a unity build are what the user edits. */
    if (language_of(path) != LANGUAGE_OTHER)
        walk->leading = false;
    walk->cut.only_angles = false;
    free(path);
    return true;
}

/* Returns false if the directive would mean something else in a copy. */
static bool read_directive(struct walk *walk, struct token directive) {
    struct lexer inside = lexer_enter(directive);
    struct token name = lexer_next(&inside);
    bool names_file = token_is(name, "line") && token_holds(directive, "\"");
    if (token_is(name, "embed") || token_is(name, "include_next") || token_is(name, "import") || names_file ||
        (token_holds(directive, "__has_") && token_holds(directive, "\"")))
        return false;
    copy_up_to(walk, directive.start);
    struct buffer *text = &walk->outline->text;
    size_t start = text->size;
    bool includes = token_is(name, "include");
    if (includes && !read_include(walk, lexer_next(&inside)))
        return false;
    copy_up_to(walk, directive.start + directive.length);

    bool opens = string_starts_with(name.start, "if"), closes = token_is(name, "endif");
    walk->depth += opens - closes;
    walk->included |= includes;
    walk->leading &= includes || opens || closes || string_starts_with(name.start, "el") || token_is(name, "define") ||
                     token_is(name, "undef") || token_is(name, "error");
    /* Messages may point at a macro's line, so a preamble that defines one is shared only with the same text. */
    if (token_is(name, "define")) {
        start = walk->defined;
        walk->defined = text->size;
    }
    if (walk->leading)
        walk->cut.key = memory_hash(walk->cut.key, text->bytes + start, text->size - start);
    if (walk->leading && walk->included && !walk->depth && strchr("\r\n", text->bytes[text->size - 1])) {
        walk->cut.offset = text->size;
        list_push(&walk->outline->cuts, walk->cut);
        walk->included = false;
    }
    return true;
}

void outline_init(struct outline *outline, const struct command *command, const char *text) {
    enum {
        LEADING_LIMIT = 64 << 10
    };
    *outline = (struct outline){0};
    struct lexer lexer = lexer_start(text);
    struct walk walk = {.outline = outline,
                        .folder = absolute_folder(command),
                        .copied = lexer.at,
                        .cut = {.key = command_hash(command), .only_angles = true},
                        .leading = true};
    /* A prefix map can't hold an =, and an #include can't hold the other characters. With -Wunused-macros, a
     * preamble's macros would count as unused. */
    bool movable = !strpbrk(walk.folder, "=\"\\\r\n") && !command_has_flag(command, "-Wunused-macros") &&
                   !command_has_flag(command, "-Weverything") && !command_has_flag(command, "-fmodules") &&
                   !command_has_flag(command, "-finput-charset") && command->language != LANGUAGE_OTHER;
    if (command->includes.count)
        list_push(&outline->cuts, walk.cut);
    for (struct token token; movable && (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        walk.leading &= token.kind == TOKEN_DIRECTIVE && outline->text.size < LEADING_LIMIT;
        if (token.kind == TOKEN_DIRECTIVE)
            movable = read_directive(&walk, token);
    }
    copy_up_to(&walk, lexer.at);
    if (!movable)
        list_clear(&outline->cuts);
    free(walk.folder);
}

void outline_deinit(struct outline *outline) {
    buffer_deinit(&outline->text);
    footprint_deinit(&outline->absent);
    list_clear(&outline->cuts);
}

void outline_body(const struct outline *outline, const struct command *command, size_t offset, struct buffer *body) {
    const char *text = buffer_string(&outline->text);
    /* Sanitizers report the file's name without applying prefix maps. #line is not used otherwise, as it turns gcc's
     * -Wmisleading-indentation off. */
    if (offset && command_has_flag(command, "-fsanitize=") && !strpbrk(command->source, "\"\\"))
        buffer_format(body, "#line 2 \"%s\"", command->source);
    for (size_t i = 0; i < offset; i++)
        if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
            buffer_append(body, "\n", 1);
    buffer_append(body, text + offset, outline->text.size - offset);
}

/* The folder as __FILE__ shows it, after the build's own prefix maps. */
static char *shown_folder(const struct command *command, const char *spelled) {
    static const char option[] = "-fmacro-prefix-map=";
    for (size_t i = command->flags.count; i-- > 0;) {
        const char *flag = command->flags.items[i];
        if (!string_starts_with(flag, option))
            continue;
        const char *from = flag + strlen(option), *to = strchr(from, '=');
        if (to && strncmp(spelled, from, (size_t)(to - from)) == 0)
            return string_format("%s%s", to + 1, spelled + (to - from));
    }
    return string_copy(spelled);
}

void outline_name_flags(const struct command *command, const char *folder, struct string_list *flags) {
    char *spelled = spelled_folder(command), *absolute = absolute_folder(command);
    char *shown = shown_folder(command, spelled);
    list_push(flags, string_format("-fdebug-prefix-map=%s/=%s", folder, spelled));
    list_push(flags, string_format("-fmacro-prefix-map=%s/=%s", folder, shown));
    if (!string_equal(absolute, spelled)) {
        list_push(flags, string_format("-fdebug-prefix-map=%s=%s", absolute, spelled));
        list_push(flags, string_format("-fmacro-prefix-map=%s=%s", absolute, shown));
    }
    free(shown);
    free(absolute);
    free(spelled);
}
