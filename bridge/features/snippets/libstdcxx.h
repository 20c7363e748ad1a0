/* Prints the contents of libstdc++'s strings, containers and smart pointers. */
#pragma once

#include "features/snippets/printer.h"

/* Returns false, having printed nothing, if the type is none of those. */
bool print_library_class(struct printer *printer, struct type *type, uint64_t address);
