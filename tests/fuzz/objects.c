/* The target for objects: each is taken as an edit of the program `live`, and goes as far as it can towards the linker.
 */
#include "fuzz/targets.h"
#include "patch/code/bind.h"
#include "patch/code/checks/dependents.h"
#include "patch/code/checks/review.h"
#include "patch/code/initializers.h"
#include "patch/data/migration.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <string.h>

enum {
    BIAS = 0x10000000,
    TLS_ROOM = -8192
};

static const char *read_no_text(void *user, const char *file, unsigned generation) {
    (void)user, (void)file, (void)generation;
    return NULL;
}

static void review_and_bind(struct plan *plan, struct diagnostic_list *diagnostics) {
    bool fails;
    plan_close(plan);
    if (!plan_review(plan, &fails, diagnostics))
        return;
    struct layouts *layouts = layouts_create(plan->program->sources);
    struct migration *migration = migration_create(layouts, plan, diagnostics);
    struct live_unit_list dependents = {0};
    struct binding binding;
    plan_find_dependents(plan, &dependents, diagnostics);
    plan_merge_initializers(plan, diagnostics);
    binding_init(&binding, plan, TLS_ROOM, diagnostics);
    binding_deinit(&binding);
    list_clear(&dependents);
    migration_destroy(migration);
    layouts_destroy(layouts);
}

/* The program's first unit is in C, and its second in C++. */
void fuzz_object(const char *bytes, size_t size) {
    const char *error;
    struct program *program = program_create();
    struct image *image = image_create("live", "live", BIAS, &error);
    if (!image)
        abort();
    image->initial = true;
    image->tls_offset = TLS_ROOM / 2;
    program_add_image(program, image);
    struct plan *plan = plan_create(program, (struct plan_texts){.read = read_no_text});
    struct buffer object = {0};
    struct diagnostic_list diagnostics = {0};
    buffer_append(&object, bytes, size);
    bool is_cxx = memmem(object.bytes, size, "unit.cpp", strlen("unit.cpp"));
    if (plan_add(plan, program->units.items[is_cxx], "unit.o", &object, &diagnostics))
        review_and_bind(plan, &diagnostics);
    list_deinit(&diagnostics, diagnostic_destroy);
    buffer_deinit(&object);
    plan_destroy(plan);
    program_destroy(program);
}
