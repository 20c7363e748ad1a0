#include "build/compile/toolchain.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"

#include <stdlib.h>
#include <string.h>

void arguments_add(struct string_list *arguments, ...) {
    va_list words;
    va_start(words, arguments);
    for (const char *word; (word = va_arg(words, const char *));)
        list_push(arguments, string_copy(word));
    va_end(words);
}

void arguments_add_all(struct string_list *arguments, const char *const *words) {
    for (; words && *words; words++)
        list_push(arguments, string_copy(*words));
}

void toolchain_probe_arguments(const struct command *command, struct string_list *arguments) {
    arguments_add(arguments, command->compiler, string_equal(path_name(command->compiler), "zig") ? "cc" : NULL, NULL);
    arguments_add(arguments, "-dM", "-E", "-x", command->language == LANGUAGE_CXX ? "c++" : "c", "/dev/null", NULL);
}

static int macro_value(const char *macros, const char *definition) {
    const char *found = strstr(macros, definition);
    return found ? (int)strtol(found + strlen(definition), NULL, 10) : 0;
}

struct toolchain toolchain_identify(const char *macros) {
    int clang = macro_value(macros, "#define __clang_major__ ");
    return (struct toolchain){clang != 0, clang ? clang : macro_value(macros, "#define __GNUC__ ")};
}

void toolchain_add_command(const struct command *command, struct string_list *arguments) {
    arguments_add(arguments, command->compiler, NULL);
    for (size_t i = 0; i < command->flags.count; i++)
        arguments_add(arguments, command->flags.items[i], NULL);
}

void toolchain_add_includes(struct toolchain toolchain, const struct command *command, struct string_list *arguments) {
    /* gcc takes a .gch only for the first file that is included. clang takes one only in its driver. */
    if (!toolchain.is_clang)
        arguments_add(arguments, "-include", "/dev/null", NULL);
    for (size_t i = 0; i < command->includes.count; i++) {
        if (toolchain.is_clang)
            arguments_add(arguments, "-Xclang", "-include", "-Xclang", command->includes.items[i], NULL);
        else
            arguments_add(arguments, "-include", command->includes.items[i], NULL);
    }
}

void toolchain_add_baseline(struct toolchain toolchain, struct string_list *arguments) {
    arguments_add(arguments, "-pipe", "-g", "-gdwarf-4", "-gz=none", "-ffunction-sections", "-fdata-sections",
                  toolchain.is_clang ? "-fstandalone-debug" : NULL, NULL);
}

/* An optimizer that sees every use of a static folds it if nothing writes it, or narrows or splits it. But the live
 * variable has a past that the new text doesn't show. Before version 17, clang can be kept from that only by not
 * optimizing. */
static void keep_statics(struct toolchain toolchain, struct string_list *arguments) {
    if (!toolchain.is_clang)
        arguments_add(arguments, toolchain.version >= 9 ? "-fno-ipa-reference-addressable" : "-fno-toplevel-reorder",
                      "-fno-ipa-icf", NULL);
    else if (toolchain.version >= 17)
        arguments_add(arguments, "-fkeep-persistent-storage-variables", NULL);
    else
        arguments_add(arguments, "-O0", "-Wp,-U_FORTIFY_SOURCE", NULL);
}

/* gcc doesn't align the stack for a call of a function that it has seen to need no alignment. Such a caller in the
 * build's code may be running when that function gets new code, which therefore aligns the stack itself. That takes a
 * frame pointer, which optimized code may have another use for. */
static void keep_stack_aligned(struct toolchain toolchain, bool optimizes, struct string_list *arguments) {
    if (toolchain.version >= 9)
        arguments_add(arguments, "-fno-ipa-stack-alignment", NULL);
    if (!optimizes)
        arguments_add_all(arguments, arch.realign_stack_flags);
}

void toolchain_add_generation(struct toolchain toolchain, const struct command *command,
                              struct string_list *arguments) {
    toolchain_add_baseline(toolchain, arguments);
    arguments_add(arguments, "-fno-pic", "-fno-pie", "-fplt", NULL);
    arguments_add_all(arguments, arch.code_model_flags);
    arguments_add(arguments, "-fno-common", NULL);
    arguments_add_all(arguments, arch.entry_room_flags);
    arguments_add(arguments, toolchain.is_clang ? NULL : "-fno-ipa-ra", NULL);
    if (!toolchain.is_clang)
        keep_stack_aligned(toolchain, command_optimizes(command), arguments);
    if (command_optimizes(command))
        keep_statics(toolchain, arguments);
}

bool toolchain_uses_sarif(struct toolchain toolchain) {
    return !toolchain.is_clang && toolchain.version >= 15;
}

void toolchain_add_messages(struct toolchain toolchain, bool structured, struct string_list *arguments) {
    arguments_add(arguments, "-fdiagnostics-color=never", "-fmessage-length=0", NULL);
    if (toolchain.is_clang)
        arguments_add(arguments, "-fno-caret-diagnostics", "-fdiagnostics-print-source-range-info",
                      "-Qunused-arguments", NULL);
    else if (structured && toolchain.version >= 9)
        arguments_add(
            arguments,
            toolchain_uses_sarif(toolchain) ? "-fdiagnostics-format=sarif-stderr" : "-fdiagnostics-format=json", NULL);
    else
        arguments_add(arguments, "-fno-diagnostics-show-caret",
                      toolchain.version >= 11 && !toolchain_uses_sarif(toolchain) ? "-fdiagnostics-column-unit=byte"
                                                                                  : NULL,
                      NULL);
}

char *toolchain_precompiled_path(struct toolchain toolchain, const char *header) {
    return string_format("%s.%s", header, toolchain.is_clang ? "pch" : "gch");
}

void toolchain_add_preamble(struct toolchain toolchain, const char *header, struct string_list *arguments) {
    arguments_add(arguments, toolchain.is_clang ? "-include-pch" : "-include", NULL);
    list_push(arguments, toolchain.is_clang ? toolchain_precompiled_path(toolchain, header) : string_copy(header));
}

void toolchain_add_input(const struct command *command, const char *path, bool is_header,
                         struct string_list *arguments) {
    if (command->language != LANGUAGE_OTHER) {
        arguments_add(arguments, "-x", NULL);
        list_push(arguments,
                  string_format("%s%s", command->language == LANGUAGE_C ? "c" : "c++", is_header ? "-header" : ""));
    }
    list_push(arguments, string_format("%s%s", path[0] == '-' || path[0] == '@' ? "./" : "", path));
}
