/* Turns what a compiler prints into diagnostics.
 *
 * There are three forms: gcc's JSON, the SARIF that replaces it in gcc 15, and lines of `file:line:column: kind: text`,
 * which clang prints with ranges, and which assemblers and drivers print among the others. Reading gives diagnostics
 * in the compiler's own terms: files as spelled, columns as counted. messages_place.h converts those
 * to the editor's. */
#pragma once

#include "report/diagnostic.h"

enum {
    MESSAGE_LIMIT = 200, /* diagnostics from one compile */
    NOTE_LIMIT = 50,     /* notes on one diagnostic */
};

/* Reads all three forms. A message with no place has a null file. */
void messages_read(const char *output, struct diagnostic_list *messages);

/* g++'s JSON and SARIF leave out which uses of a template led to an error, though its plain text tells. This adds them
 * as notes, from the messages of a second run. */
void messages_add_context(struct diagnostic_list *messages, const struct diagnostic_list *plain);

/* Whether any is of a kind that comes and goes with what the optimizer can prove. */
bool messages_have_optimizer_warning(const struct diagnostic_list *messages);
