/* Only flags that decide what the text means, and that clang knows, are passed on. Warnings are off, even those that
 * clang makes errors by default: the game's own compiler has accepted the text. */
#include "source/arguments.h"

#include "base/memory.h"
#include "build/compile/toolchain.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The tables hold fnmatch patterns with ksh's alternatives, and end with null. */

static const char *const kept_with_value[] = {
    "-[IDU]", "-i@(system|system-after|quote|dirafter|macros|prefix|withprefix|withprefixbefore|sysroot|vfsoverlay)",
    "-@(target|cxx-isystem)", "--@(sysroot|include-directory|define-macro|undefine-macro)", NULL};

/* Dropped with their value, which could otherwise be taken for a flag. */
static const char *const dropped_with_value[] = {"-X@(preprocessor|assembler|clang)", "-mllvm", NULL};

static const char *const kept[] = {
    /* The preprocessor's. */
    "-[DU]?*", "-I!(-)", "-i@(system|quote|dirafter|macros|sysroot)?*", "-Wp,-[DUI]*", "-nostdinc?(++)", "-undef",
    "--@(sysroot|include-directory|define-macro|undefine-macro|target|gcc-toolchain|gcc-install-dir)=*",
    "-fmacro-prefix-map=*", "-trigraphs",
    /* The language. */
    "?(-)-std=*", "-stdlib=*", "-ansi", "-ffreestanding", "-f@(template|constexpr|bracket)-depth=*",
    "-fconstexpr-steps=*",
    "-f?(no-)@(exceptions|rtti|char8_t|ms-extensions|gnu89-inline|gnu-keywords|asm|blocks|declspec|builtin)",
    "-f?(no-)@(operator-names|access-control|dollars-in-identifiers|sized-deallocation|aligned-new)",
    /* Layouts. */
    "-f?(no-)@(signed-char|unsigned-char|short-enums|short-wchar)", "-fpack-struct?(=*)", "-m?(no-)ms-bitfields",
    /* What predefines a macro. */
    "-O?([0-3sgz]|fast)", "-pthread", "-f?(no-)@(fast-math|pic|PIC|pie|PIE)", "-march=*",
    "-m?(no-)@(sse?([23]|4|4.[12]|4a)|ssse3|avx?(2|512@(f|vl|bw|dq|cd))|fma|f16c|bmi?(2)|popcnt|lzcnt|aes|pclmul)",
    NULL};

/* Dropped for a preprocessed text, in which they have had their effect already. */
static const char *const preprocessing[] = {"-[DUIi]*", "-Wp,*", "--@(include-directory|*define-macro)*", NULL};

static bool matches(const char *word, const char *const *patterns) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, word, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static void add_flags(const struct string_list *flags, bool is_preprocessed, struct string_list *arguments) {
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i], *next = flags->items[i + 1];
        bool takes_value = next && matches(flag, kept_with_value);
        if ((takes_value || matches(flag, kept)) && !(is_preprocessed && matches(flag, preprocessing)))
            arguments_add(arguments, flag, takes_value ? next : NULL, NULL);
        i += takes_value || matches(flag, dropped_with_value);
    }
}

/* A launcher such as `env` may name include folders in a variable. `prefix` is NAME=. */
static void add_folders(const struct command *command, const char *prefix, const char *option,
                        struct string_list *arguments) {
    for (size_t i = 0; i < command->environment.count; i++) {
        if (!string_starts_with(command->environment.items[i], prefix))
            continue;
        char *folders = string_copy(command->environment.items[i] + strlen(prefix));
        for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
            arguments_add(arguments, option, *folder ? folder : ".", NULL);
        free(folders);
    }
}

void arguments_for_clang(const struct command *command, bool is_preprocessed, struct string_list *arguments) {
    bool is_cxx = command->language == LANGUAGE_CXX;
    arguments_add(arguments, "-x", is_cxx ? "c++" : "c", "-w", "-Wno-everything", "-ferror-limit=0", NULL);
    add_flags(&command->flags, is_preprocessed, arguments);
    if (is_preprocessed) {
        arguments_add(arguments, "-undef", "-fno-access-control", NULL);
        return;
    }
    add_folders(command, "CPATH=", "-I", arguments);
    add_folders(command, is_cxx ? "CPLUS_INCLUDE_PATH=" : "C_INCLUDE_PATH=", "-isystem", arguments);
    /* -Xclang bypasses the driver, which would take the build's precompiled header in place of the text. */
    for (size_t i = 0; i < command->includes.count; i++)
        arguments_add(arguments, "-Xclang", "-include", "-Xclang", command->includes.items[i], NULL);
}
