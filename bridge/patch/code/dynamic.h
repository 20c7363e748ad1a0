/* What an edit means for a live C++ variable whose initial value may be the work of code. */
#pragma once

#include "binary/types/reader.h"
#include "binary/types/type.h"
#include "patch/code/plan.h"

struct initializer_edit {
    bool is_cpp;
    bool edited;     /* its text differs */
    bool is_dynamic; /* code may have a hand in it, so zeros in the object are no value */
    bool is_ignored; /* only the optimizer can have changed the bytes in the object */
};

/* `gains_bytes` says that the variable was all zeros in its last object, and is not in this one. */
struct initializer_edit dynamic_examine(const struct plan *plan, const struct match *match, const struct type *type,
                                        bool gains_bytes);
/* Whether it is a class such as std::string, whose bytes only its own code may write. */
bool dynamic_is_library_object(const struct plan *plan, const struct type *type);
/* Adds an error if the variable would be taken for an object that was never constructed. */
void dynamic_check_type(const struct match *match, struct types *types, struct diagnostic_list *diagnostics);
/* Adds an error if a temporary that the variable keeps alive has to move, though code gives it its value. */
void dynamic_check_temporaries(const struct match *match, struct diagnostic_list *diagnostics);
