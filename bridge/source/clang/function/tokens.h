/* The tokens of one function, and the macro calls among them. The syntax tree doesn't say where a semicolon or an =
 * stands, nor how far a macro call reaches; the tokens do. Comments, directives and text that an #if skips are left
 * out. */
#pragma once

#include "source/clang/cursors.h"

struct tokens;

/* Reads the tokens in `span` of the file. It borrows `text`, which is the whole file's. */
struct tokens *tokens_create(CXTranslationUnit unit, CXFile file, const char *text, struct span span);
/* Accepts null. */
void tokens_destroy(struct tokens *tokens);
/* The offset at which a directive first tests which compiler is in use, or 0. Past it, libclang may read other code
 * than gcc has compiled. */
uint32_t tokens_compiler_test(const struct tokens *tokens);

/* The extent of a cursor, widened to whole macro calls. */
struct span cursor_span(const struct tokens *tokens, CXCursor cursor);
/* The outermost macro call that covers an offset. Empty if there is none. */
struct span macro_at(const struct tokens *tokens, uint32_t offset);
/* The index of the first token that begins at or after an offset. */
int32_t token_from(const struct tokens *tokens, uint32_t offset);
/* Empty past either end. */
struct span token_span(const struct tokens *tokens, int32_t index);
bool token_reads(const struct tokens *tokens, int32_t index, const char *text);
/* The bracket that matches the one at `index`. For any other token, `index` itself. */
int32_t token_partner(const struct tokens *tokens, int32_t index);
