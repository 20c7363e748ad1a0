/* Parses units, and keeps the latest. libclang precompiles the directives at the top of each, its preamble, so that
 * parsing it again with another text costs only what follows them. */
#pragma once

#include "source/clang/parse.h"
#include "source/helper.h"
#include "source/message.h"

struct parser *parser_create(const struct helper_setup *setup);
void parser_destroy(struct parser *parser);

/* The parse lasts until the parser's next use. Returns false if libclang gives no syntax tree at all. */
bool parser_read(struct parser *parser, const struct parse_request *request, struct parse *parse);
/* Drops the unit that is least likely to be read again. Returns false if there is none. */
bool parser_forget(struct parser *parser);
