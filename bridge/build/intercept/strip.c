#include "build/intercept/strip.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"
#include "build/compile/toolchain.h"
#include "build/compile/words.h"
#include "build/preload/build.h"

#include <stdlib.h>
#include <string.h>

/* Whether `name` is that of a tool of binutils, plain or with the processor's triplet in front, or LLVM's version of
 * it. */
static bool is_tool(const char *name, const char *tool) {
    const char *found = strstr(name, tool);
    if (!found)
        return false;
    char *triplet = string_format("%.*s", found > name ? (int)(found - name - 1) : 0, name);
    bool is_gnu = string_equal(found, tool) && (found == name || word_matches(triplet, arch.triplets));
    bool is_llvm = string_equal(triplet, "llvm");
    free(triplet);
    return is_gnu || is_llvm;
}

/* `strip FILE` is to do nothing, and `strip -o COPY FILE` to copy. */
static bool answer_strip(char *const *arguments, struct string_list *answer) {
    static const char *const with_value[] = {
        "-[FIOKNR]", "--*target", "--remove-section", "--keep-section", "--keep-symbol", "--strip-symbol", NULL};
    const char *input = NULL, *output = NULL;
    for (char *const *word = arguments + 1; *word; word++) {
        if (string_equal(*word, "--only-keep-debug"))
            return false;
        if (string_starts_with(*word, "-o"))
            output = (*word)[2] || !word[1] ? *word + 2 : *++word;
        else if (word_matches(*word, with_value) && word[1])
            word++;
        else if (**word != '-')
            input = *word;
    }
    if (input && output && !string_equal(input, output))
        arguments_add(answer, BUILD_EXECUTE, "cp", "-f", "--", input, output, NULL);
    else if (input)
        arguments_add(answer, BUILD_EXECUTE, "true", NULL);
    return input != NULL;
}

static void answer_objcopy(char *const *arguments, struct string_list *answer) {
    static const char *const strips[] = {"-[Sgx]",           "--strip-all*",  "--strip-debug",
                                         "--strip-unneeded", "--discard-all", NULL};
    arguments_add(answer, BUILD_CONTINUE, NULL);
    for (char *const *word = arguments; *word; word++)
        if (!word_matches(*word, strips))
            arguments_add(answer, *word, NULL);
}

bool strip_answer(char *const *arguments, struct string_list *answer) {
    const char *name = path_name(arguments[0]);
    if (!is_tool(name, "objcopy"))
        return is_tool(name, "strip") && answer_strip(arguments, answer);
    answer_objcopy(arguments, answer);
    return true;
}
