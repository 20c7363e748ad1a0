/* A type that nests too deeply is not read, but a change in it must still be noticed. Its digest is a hash of all that
 * it holds by value. */
#pragma once

#include <elfutils/libdw.h>

/* Never 0. */
uint64_t type_digest(const Dwarf_Die *die);
