/* What an edit means for a live C++ variable that may have a dynamic initializer: one that is code to run rather than
 * bytes in the object. A reload never runs that code again. */
#pragma once

#include "binary/types/reader.h"
#include "binary/types/type.h"
#include "patch/code/plan.h"

struct initializer_edit {
    bool is_cpp;
    bool edited;     /* the initializer's text differs */
    bool is_dynamic; /* code may set a part of the variable, so zeros in the object are not its value */
    bool is_ignored; /* only the optimizer can have changed the bytes in the object */
};

/* `gains_bytes` says that the variable was all zeros in the running version's image, and is not in the new object. */
struct initializer_edit dynamic_examine(const struct plan *plan, const struct match *match, const struct type *type,
                                        bool gains_bytes);
/* Whether it is a class such as std::string, whose bytes only its own code may write. */
bool dynamic_is_library_object(const struct plan *plan, const struct type *type);
/* Adds an error if the variable's class changes, since the live bytes would be taken for an object that was never
 * constructed. */
void dynamic_check_type(const struct match *match, struct types *types, struct diagnostic_list *diagnostics);
/* Adds an error if a temporary that the variable keeps alive has to move, though code gives it its value. */
void dynamic_check_temporaries(const struct match *match, struct diagnostic_list *diagnostics);
