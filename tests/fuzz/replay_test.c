/* Runs the fuzzers' targets on their first inputs, and on the damage that has once made one of them fail. */
#include "base/file.h"
#include "fuzz/targets.h"
#include "patch/code/object.h"
#include "support/rig.h"

#include <elf.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

static struct buffer read_input(const char *path) {
    struct buffer input = {0};
    assert_true(file_read(path, SIZE_MAX, &input));
    return input;
}

static void replay_inputs(struct rig *rig, const struct fuzz_target *target) {
    glob_t inputs;
    assert_int_equal(glob(rig_format(rig, "inputs/%s/*", target->name), 0, NULL, &inputs), 0);
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        struct buffer input = read_input(inputs.gl_pathv[i]);
        target->run(input.bytes, input.size);
        target->run(input.bytes, input.size / 2);
        buffer_deinit(&input);
    }
    globfree(&inputs);
}

static Elf64_Shdr *first_section(const struct buffer *object, Elf64_Word type) {
    Elf64_Shdr *header = (Elf64_Shdr *)(object->bytes + ((const Elf64_Ehdr *)object->bytes)->e_shoff);
    while (header->sh_type != type || !header->sh_size)
        header++;
    return header;
}

/* Takes over `object`. */
static void expect_refused(struct buffer *object, const char *reason) {
    const char *error = NULL;
    fuzz_object(object->bytes, object->size);
    assert_null(object_create("unit.o", object, &error));
    assert_string_equal(error, reason);
}

/* Binding such a section would write over the file's header. */
static void replay_overlapping_sections(void) {
    struct buffer input = read_input("inputs/object/gcc-unit.c");
    first_section(&input, SHT_PROGBITS)->sh_offset = 3;
    expect_refused(&input, "its sections overlap");
}

/* A static that has its section to itself would be taken for an external. */
static void replay_global_section_symbols(void) {
    struct buffer input = read_input("inputs/object/clang-unit.c");
    const Elf64_Shdr *table = first_section(&input, SHT_SYMTAB);
    Elf64_Sym *symbols = (Elf64_Sym *)(input.bytes + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_SECTION)
            symbols[i].st_info = ELF64_ST_INFO(STB_GLOBAL, STT_SECTION);
    expect_refused(&input, "a section's symbol is not local");
}

/* A new thread-local takes its alignment from its section. */
static void replay_missing_section(void) {
    struct buffer input = read_input("inputs/object/gcc-unit.c");
    const Elf64_Shdr *table = first_section(&input, SHT_SYMTAB);
    Elf64_Sym *symbols = (Elf64_Sym *)(input.bytes + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_TLS)
            symbols[i].st_shndx = SHN_LORESERVE - 1;
    expect_refused(&input, "a symbol's section is missing");
}

/* A table of strings then has no address. */
static void replay_data_that_is_not_loaded(void) {
    struct buffer input = read_input("inputs/object/gcc-unit.c");
    const Elf64_Ehdr *head = (const Elf64_Ehdr *)input.bytes;
    Elf64_Shdr *headers = (Elf64_Shdr *)(input.bytes + head->e_shoff);
    for (size_t i = 0; i < head->e_shnum; i++)
        if (string_equal(input.bytes + headers[head->e_shstrndx].sh_offset + headers[i].sh_name, ".rodata.table"))
            headers[i].sh_flags = 0;
    fuzz_object(input.bytes, input.size);
    buffer_deinit(&input);
}

/* An external symbol with a dot looks like a numbered static. */
static void replay_external_static(void) {
    struct buffer input = read_input("inputs/object/clang-unit.cpp");
    static const char name[] = "_ZZ6sharedvE3box";
    int found = 0;
    for (char *at = input.bytes; (at = memmem(at, (size_t)(input.bytes + input.size - at), name, sizeof name)); found++)
        at[strlen("_ZZ6shared")] = '.';
    assert_true(found > 0);
    fuzz_object(input.bytes, input.size);
    buffer_deinit(&input);
}

GAME_TEST(no_target_fails, GCC) {
    rig_shell(rig, 0, "'%s/tests/fuzz/make-inputs'", GRAFT_SOURCE_FOLDER);
    assert_int_equal(chdir(rig->folder), 0);
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        replay_inputs(rig, target);
    replay_overlapping_sections();
    replay_global_section_symbols();
    replay_missing_section();
    replay_data_that_is_not_loaded();
    replay_external_static();
    assert_int_equal(chdir("/"), 0);
}
