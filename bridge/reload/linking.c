#include "reload/linking.h"

#include "build/compile/stamp.h"
#include "build/link/linker.h"
#include "reload/state.h"

#include <string.h>

bool linking_init(struct linking *linking, struct session *session, struct plan *plan,
                  struct diagnostic_list *diagnostics) {
    *linking = (struct linking){.session = session};
    bool bound = binding_init(&linking->binding, plan, game_hello(session->game)->tls_room, diagnostics);
    for (size_t i = 0; i < linking->binding.libraries.count; i++)
        list_push(&linking->libraries, linking->binding.libraries.items[i]->path);
    return bound;
}

void linking_deinit(struct linking *linking) {
    binding_deinit(&linking->binding);
    list_clear(&linking->libraries);
}

bool linking_find(struct linking *linking, const struct unit *user, const char *symbol, struct library_find *found) {
    struct session *session = linking->session;
    if (!libraries_find(session->libraries, session->program, unit_compiler(user), symbol, found))
        return false;
    if (!found->member)
        list_push_unique(&linking->libraries, (char *)found->path);
    if (!found->member && found->libc)
        list_push_unique(&linking->libraries, (char *)found->libc);
    return true;
}

struct process *linking_start(const struct linking *linking, const char *path, enum process_priority priority,
                              process_callback *done, void *user) {
    return linker_start(linking->session->loop, path, &linking->binding.objects, &linking->libraries,
                        linking->dso_handle, priority, done, user);
}

void linking_describe(const struct linking *linking, struct buffer *description) {
    const struct buffer_list *objects = &linking->binding.objects;
    buffer_append(description, &linking->dso_handle, sizeof linking->dso_handle);
    buffer_append(description, &objects->count, sizeof objects->count);
    for (size_t i = 0; i < objects->count; i++) {
        const struct buffer *object = objects->items[i];
        buffer_append(description, &object->size, sizeof object->size);
        buffer_append(description, object->bytes, object->size);
    }
    for (size_t i = 0; i < linking->libraries.count; i++) {
        struct stamp stamp = stamp_of(linking->libraries.items[i]);
        buffer_append(description, &stamp, sizeof stamp);
        buffer_append(description, linking->libraries.items[i], strlen(linking->libraries.items[i]) + 1);
    }
}
