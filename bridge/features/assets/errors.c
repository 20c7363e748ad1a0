#include "features/assets/errors.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    ERROR_LIMIT = 256
};

void asset_errors_deinit(struct asset_errors *errors) {
    list_deinit(&errors->diagnostics, diagnostic_destroy);
    list_deinit(&errors->causes, free);
}

struct diagnostic *asset_errors_add(struct asset_errors *errors, struct location location, const char *message,
                                    const char *cause) {
    size_t count = errors->diagnostics.count, length = strlen(message);
    if (count == ERROR_LIMIT)
        return NULL;
    while (length && strchr("\r\n", message[length - 1]))
        length--;
    struct diagnostic_list added = {0};
    diagnostic_add(&added, DIAGNOSTIC_ASSET_ERROR, location, "%.*s", (int)length, message);
    diagnostics_merge(&errors->diagnostics, &added);
    list_deinit(&added, diagnostic_destroy);
    if (errors->diagnostics.count == count)
        return NULL;
    list_push(&errors->causes, string_copy(cause));
    return errors->diagnostics.items[count];
}

bool asset_errors_clear(struct asset_errors *errors, const char *file) {
    struct asset_errors all = *errors;
    *errors = (struct asset_errors){0};
    for (size_t i = 0; i < all.diagnostics.count; i++) {
        struct diagnostic *diagnostic = all.diagnostics.items[i];
        if (string_equal(diagnostic->location.file, file) || string_equal(all.causes.items[i], file)) {
            diagnostic_destroy(diagnostic);
            free(all.causes.items[i]);
        } else {
            list_push(&errors->diagnostics, diagnostic);
            list_push(&errors->causes, all.causes.items[i]);
        }
    }
    bool any = errors->diagnostics.count < all.diagnostics.count;
    list_clear(&all.diagnostics);
    list_clear(&all.causes);
    return any;
}
