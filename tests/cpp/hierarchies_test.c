/* Random class hierarchies gain and lose members and virtual functions. After each save, whether it went in or was
 * refused, every object has the values and the overrides that the model says, through a pointer to each of its bases.
 */
#include "support/rig.h"

#include "base/buffer.h"

enum {
    CLASSES = 6,
    PARTS = 4, /* members that a class may have, and virtual functions */
    ROUNDS = 4
};

struct shape {
    unsigned bases, ancestors; /* a bit for each; a class is among its own ancestors */
    bool is_shared;            /* others derive from it virtually; otherwise only one does */
    int born[PARTS];           /* the frame before which each member came; 0 if it is absent */
    bool has_virtual[PARTS];
};

struct model {
    struct shape classes[CLASSES];
};

static unsigned roll(uint64_t *seed, unsigned sides) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % sides;
}

static struct model make_model(uint64_t *seed) {
    struct model model = {0};
    unsigned taken = 0;
    for (unsigned i = 0; i < CLASSES; i++) {
        struct shape *shape = &model.classes[i];
        *shape = (struct shape){.ancestors = 1U << i, .is_shared = roll(seed, 2), .has_virtual = {true}};
        for (unsigned base = i; base-- > 0;) {
            if (taken & 1U << base || roll(seed, 2))
                continue;
            shape->bases |= 1U << base;
            shape->ancestors |= model.classes[base].ancestors;
            taken |= model.classes[base].is_shared ? 0 : 1U << base;
        }
        for (int part = 0; part < PARTS; part++)
            shape->born[part] = !roll(seed, 3);
    }
    return model;
}

static void write_class(struct buffer *text, const struct model *model, int index) {
    static const char *const types[PARTS] = {"long", "char", "int", "short"};
    const struct shape *shape = &model->classes[index];
    const char *separator = ":";
    buffer_format(text, "struct C%d ", index);
    for (int base = 0; base < index; base++) {
        if (shape->bases & 1U << base) {
            buffer_format(text, "%s %s C%d", separator, model->classes[base].is_shared ? "virtual" : "", base);
            separator = ",";
        }
    }
    buffer_format(text, " {\n");
    for (int part = PARTS - 1; part >= 0; part--) {
        if (shape->born[part])
            buffer_format(text, "%s m%d_%d = %d;\n", types[part], index, part, 10 * index + part);
        if (shape->has_virtual[part])
            buffer_format(text, "virtual int f%d_%d() { return %d; }\n", index, part, 10 * index + part);
    }
    buffer_format(text, "virtual int who() { return %d; }\n};\nC%d *o%d = new C%d;\n", index, index, index, index);
}

static void write_checks(struct buffer *pointers, struct buffer *checks, const struct model *model, int whole,
                         int base) {
    const struct shape *shape = &model->classes[base];
    buffer_format(pointers, "C%d *p%d_%d = o%d;\n", base, whole, base, whole);
    buffer_format(checks, "{ auto *p = p%d_%d; CHECK(p->who() == %d); CHECK(dynamic_cast<C%d *>(p) == o%d);\n", whole,
                  base, whole, whole, whole);
    for (int part = 0; part < PARTS; part++) {
        if (shape->born[part])
            buffer_format(checks, "CHECK(p->m%d_%d++ == %d + now - %d);\n", base, part, 10 * base + part,
                          shape->born[part]);
        if (shape->has_virtual[part])
            buffer_format(checks, "CHECK(p->f%d_%d() == %d);\n", base, part, 10 * base + part);
    }
    buffer_format(checks, "}\n");
}

static const char *write_game(struct rig *rig, const struct model *model) {
    struct buffer text = {0}, checks = {0};
    for (int i = 0; i < CLASSES; i++) {
        write_class(&text, model, i);
        for (int base = 0; base <= i; base++)
            if (model->classes[i].ancestors & 1U << base)
                write_checks(&text, &checks, model, i, base);
    }
    const char *game = rig_format(rig,
                                  "#include <stdio.h>\n#define CHECK(x) if (!(x)) printf(\"line %%d \", __LINE__)\n"
                                  "%sint now;\nextern \"C\" void frame() {\nnow++;\n%sprintf(\"right\");\n}\n",
                                  text.bytes, checks.bytes);
    buffer_deinit(&text);
    buffer_deinit(&checks);
    return game;
}

/* One member at most comes or goes in each class, so that none passes for renamed. */
static struct model edit(struct model model, uint64_t *seed, int frame) {
    for (struct shape *shape = model.classes; shape < model.classes + CLASSES; shape++) {
        unsigned member = roll(seed, 3 * PARTS), function = roll(seed, 2 * PARTS);
        if (member < PARTS)
            shape->born[member] = shape->born[member] ? 0 : frame;
        if (function < PARTS)
            shape->has_virtual[function] ^= true;
    }
    return model;
}

static void run_rounds(struct rig *rig, uint64_t seed) {
    struct model live = make_model(&seed);
    int reloads = 0;
    rig->flags = "-w";
    rig_start_with(rig, "game.cpp", write_game(rig, &live));
    expect_frame(rig, "right");
    for (int frame = 2; frame < 2 + ROUNDS; frame++) {
        struct model edited = edit(live, &seed, frame);
        rig_set_text(rig, "game.cpp", write_game(rig, &edited));
        if (is_save_applied(rig)) {
            live = edited;
            reloads++;
        }
        expect_frame(rig, "right");
    }
    assert_true(reloads > 0);
}

GAME_TEST(an_edit_to_a_hierarchy_is_right_or_changes_nothing, GCC | CLANG) {
    run_rounds(rig, 2);
}

GAME_TEST(an_edit_to_a_second_hierarchy_is_right_or_changes_nothing, GCC | CLANG) {
    run_rounds(rig, 5);
}

GAME_TEST(an_edit_to_a_third_hierarchy_is_right_or_changes_nothing, GCC | CLANG) {
    run_rounds(rig, 9);
}
