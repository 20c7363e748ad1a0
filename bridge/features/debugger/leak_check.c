#include "features/debugger/leak_check.h"

#include "binary/elf/image.h"
#include "binary/elf/symbols.h"

bool leak_check_is_linked(const char *program) {
    const char *error;
    struct image *image = program ? image_create(program, program, 0, &error) : NULL;
    bool is_linked = image && (image_import(image, "__asan_init") || image_global(image, "__asan_init"));
    image_destroy(image);
    return is_linked;
}
