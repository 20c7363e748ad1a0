/* Reads the Makefile rule in which a compiler lists the files that it read. */
#pragma once

#include "base/list.h"

/* Appends the prerequisites of the first rule, as spelled, to `files`, which owns them. */
void depfile_parse(const char *text, struct string_list *files);
/* Returns false if the file can't be read. */
bool depfile_read(const char *path, struct string_list *files);
