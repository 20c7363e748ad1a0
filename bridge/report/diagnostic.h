/* A diagnostic is an error, a warning or a hint for the user, at a location in their source. Each kind is defined
 * once, in codes/, with its code, severity, meaning and remedy; docs/diagnostics.md is generated from there.
 *
 * A list of diagnostics owns them: release it with list_deinit(&list, diagnostic_destroy). */
#pragma once

#include "base/list.h"

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_INFO
};

enum diagnostic_kind {
#define DIAGNOSTIC(name, code, severity, meaning, remedy) DIAGNOSTIC_##name,
#include "report/codes/all.def"
#undef DIAGNOSTIC
    DIAGNOSTIC_KIND_COUNT
};

struct diagnostic_description {
    const char *code;
    enum severity severity;
    const char *meaning;
    const char *remedy; /* ends the message; may be empty */
};

/* Lines and columns count from 1, columns in UTF-16 units, as editors do. The end is exclusive, and 0 when unknown. */
struct location {
    const char *file; /* absolute; a problem with no source line names the program or the database */
    int line, column;
    int end_line, end_column;
};

DEFINE_LIST(diagnostic_list, struct diagnostic *);

struct diagnostic {
    enum diagnostic_kind kind;
    enum severity severity;
    struct location location; /* owns its file */
    char *message;
    struct diagnostic_list notes; /* with no notes of their own */
};

const struct diagnostic_description *diagnostic_describe(enum diagnostic_kind kind);

/* Adds to `list`. The message is the formatted sentence followed by the kind's remedy. A line or column of 0 is 1. */
struct diagnostic *diagnostic_add(struct diagnostic_list *list, enum diagnostic_kind kind, struct location location,
                                  const char *format, ...) __attribute__((format(printf, 4, 5)));
void diagnostic_add_note(struct diagnostic *diagnostic, struct location location, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Accepts null. */
void diagnostic_destroy(struct diagnostic *self);

/* Adds copies of the diagnostics in `from` that `list` lacks, so that an error in a header is reported once, not
 * once per unit. */
void diagnostics_merge(struct diagnostic_list *list, const struct diagnostic_list *from);
bool diagnostics_have_error(const struct diagnostic_list *list);
