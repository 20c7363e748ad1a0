/* What a game's build must add to be reloadable. `graft flags` prints these and `graft build` adds them;
 * cmake/GraftEnable.cmake and the pkg-config files give the same. `prefix` is the installation's folder, and the lists
 * own the strings that are appended. */
#pragma once

#include "build/compile/toolchain.h"

enum linker {
    LINKER_UNKNOWN,
    LINKER_READS_SCRIPTS, /* GNU ld and lld; also right for any linker that is picked with -fuse-ld */
    LINKER_GOLD,
    LINKER_MOLD
};

/* Takes what -fuse-ld does, or the program's name: lld, ld.lld-19, /usr/bin/ld.gold. */
enum linker linker_identify(const char *given);

void game_flags_add_compile(const char *prefix, struct toolchain compiler, struct string_list *flags);
/* Of those, only what a run of the preprocessor needs. */
void game_flags_add_include(const char *prefix, struct string_list *flags);
/* The runtime is linked even where the linker sees no use for it, so these may stand before the objects. */
void game_flags_add_link(const char *prefix, struct toolchain compiler, enum linker linker, struct string_list *flags);

/* The installation's folder by a path without spaces, commas or other special characters: its own, or a link in the
 * user's data folder. Null if there can be none. The caller frees it. */
char *game_flags_plain_prefix(void);
