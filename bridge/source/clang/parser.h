/* Parses units with libclang, and keeps the latest few. libclang precompiles the directives at the top of a unit,
 * its preamble, so that parsing the unit again with another text costs only what follows them.
 *
 * Only the helper process runs the code of this folder. Its working directory is that of the compile command, so
 * path_resolve(NULL, name) resolves the names that libclang gives to files. */
#pragma once

#include "source/helper.h"
#include "source/message.h"

#include <clang-c/Index.h>

/* A unit as libclang has parsed it. */
struct parse {
    CXTranslationUnit unit;
    bool is_cxx;
    struct parser *parser;
};

struct parser *parser_create(const struct helper_setup *setup);
void parser_destroy(struct parser *parser);

/* The parse lasts until the parser's next use. Returns false if libclang gives no syntax tree at all. */
bool parser_read(struct parser *parser, const struct parse_request *request, struct parse *parse);
/* Parses the question's texts again, but with `changed` in place of one file. All cursors become invalid. Returns
 * false if that fails. */
bool parse_again(struct parse *parse, const struct question *question, struct file_text changed);
/* Drops the unit that is least likely to be read again. Returns false if there is none. */
bool parser_forget(struct parser *parser);
