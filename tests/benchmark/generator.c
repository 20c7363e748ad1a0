/* The large project. Its functions come from a few patterns, with names and numbers that differ from unit to unit. */
#include "benchmark/generator.h"

#include "base/buffer.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

enum {
    SYSTEM_UNITS = 50,
    UNIT_FUNCTIONS = 28, /* beside its update() and rate() */
    COMPONENTS = 24
};

static const char vector_header[] =
    "#pragma once\n"
    "#include <math.h>\n"
    "typedef struct { float x, y, z; } Vec3;\n"
    "typedef struct { float x, y, z, w; } Quat;\n"
    "typedef struct { Vec3 low, high; } Box;\n"
    "typedef struct { Vec3 position, scale; Quat rotation; } Transform;\n"
    "static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }\n"
    "static inline Vec3 vec3_scale(Vec3 a, float k) { return (Vec3){a.x * k, a.y * k, a.z * k}; }\n"
    "static inline float vec3_length(Vec3 a) { return sqrtf(a.x * a.x + a.y * a.y + a.z * a.z); }\n";

static const char component[] = "typedef struct Component%d { Transform local; Box bounds; float weight, timer;\n"
                                "    uint32_t owner, flags; struct Component%d *next; char label[16]; } Component%d;\n";

static const char world_tail[] =
    "typedef enum { IDLE, MOVING, ATTACKING, FLEEING, DEAD } State;\n"
    "typedef struct { Transform transform; Vec3 velocity; State state; int health; uint32_t id; } Entity;\n"
    "typedef struct { Entity *entities; size_t count; double time; Components components; FILE *log; } World;\n";

/* In these, @ stands for the unit's name and # for the function's number. */
static const char unit_head[] = "typedef struct { int calls; float energy[8]; Vec3 target; } State_@;\n"
                                "static State_@ state;\n"
                                "int @_budget = 100;\n\n";

static const char *const patterns[] = {
    "void @_step#(World *world, float seconds) {\n"
    "    for (size_t i = 0; i < world->count; i++) {\n"
    "        Entity *entity = &world->entities[i];\n"
    "        entity->transform.position = vec3_add(entity->transform.position, vec3_scale(entity->velocity, "
    "seconds));\n"
    "    }\n"
    "}\n\n",

    "static void @_step#(World *world, float seconds) {\n"
    "    static int rounds;\n"
    "    float *energy = &state.energy[++rounds % 8];\n"
    "    *energy = fminf(*energy + seconds * #.5f, (float)@_budget);\n"
    "    state.calls += world->count > #;\n"
    "}\n\n",

    "void @_step#(World *world, float seconds) {\n"
    "    Entity *entity = world->count > # ? &world->entities[#] : NULL;\n"
    "    if (entity && entity->state == ATTACKING && vec3_length(state.target) < seconds)\n"
    "        entity->state = --entity->health > # ? FLEEING : DEAD;\n"
    "}\n\n",

    "static void @_step#(World *world, float seconds) {\n"
    "    char line[64];\n"
    "    int length = snprintf(line, sizeof line, \"@ step #: %.2f\", world->time + seconds);\n"
    "    if (world->log)\n"
    "        fwrite(line, 1, (size_t)length, world->log);\n"
    "}\n\n",
};

static void add_pattern(struct buffer *text, const char *pattern, const char *unit, int number) {
    for (const char *at = pattern; *at; at++) {
        if (*at == '@')
            buffer_format(text, "%s", unit);
        else if (*at == '#')
            buffer_format(text, "%d", number);
        else
            buffer_append(text, at, 1);
    }
}

/* Empties `text`. */
static void write_if_changed(struct rig *rig, const char *name, struct buffer *text) {
    struct buffer present = {0};
    if (!file_read(rig_path(rig, name), SIZE_MAX, &present) || !string_equal(present.bytes, text->bytes))
        rig_write(rig, name, text->bytes);
    buffer_deinit(&present);
    buffer_deinit(text);
}

static void write_engine(struct rig *rig) {
    struct buffer text = {0};
    buffer_format(&text, "%s", vector_header);
    write_if_changed(rig, "src/engine/vector.h", &text);

    buffer_format(&text, "#pragma once\n#include \"engine/vector.h\"\n#include <stdint.h>\n#include <stdio.h>\n");
    for (int i = 0; i < COMPONENTS; i++)
        buffer_format(&text, component, i, i, i);
    buffer_format(&text, "typedef struct {\n");
    for (int i = 0; i < COMPONENTS; i++)
        buffer_format(&text, "    Component%d *first%d;\n", i, i);
    buffer_format(&text, "} Components;\n%s", world_tail);
    write_if_changed(rig, "src/engine/world.h", &text);
}

/* The first unit of a system also has the function that adds up their rates. */
static void write_unit(struct rig *rig, int system, int index, int count) {
    const char *unit = rig_format(rig, "unit%d", system * SYSTEM_UNITS + index);
    struct buffer text = {0};
    buffer_format(&text, "#include <stdlib.h>\n#include <string.h>\n\n#include \"engine/world.h\"\n");
    buffer_format(&text, "#include \"system%d.h\"\n\n", system);
    add_pattern(&text, unit_head, unit, 0);
    for (int i = 0; i < UNIT_FUNCTIONS; i++)
        add_pattern(&text, patterns[(i + index) % (sizeof patterns / sizeof *patterns)], unit, i);
    buffer_format(&text, "void %s_update(World *world, float seconds) {\n", unit);
    for (int i = 0; i < UNIT_FUNCTIONS; i++)
        buffer_format(&text, "    %s_step%d(world, seconds);\n", unit, i);
    buffer_format(&text, "}\n\nint %s_rate(void) {\n    return SYSTEM%d_RATE;\n}\n", unit, system);
    if (index == 0) {
        buffer_format(&text, "\nint system%d_rate(void) {\n    int sum = 0;\n", system);
        for (int i = 0; i < count; i++)
            buffer_format(&text, "    sum += unit%d_rate();\n", system * SYSTEM_UNITS + i);
        buffer_format(&text, "    return sum;\n}\n");
    }
    write_if_changed(rig, rig_format(rig, "src/system%d/%s.c", system, unit), &text);
}

static void write_system(struct rig *rig, int system, int count, struct buffer *lists) {
    struct buffer header = {0};
    buffer_format(&header, "#pragma once\n#include \"engine/world.h\"\n\n#define SYSTEM%d_RATE 1\n\n", system);
    buffer_format(lists, "add_library(system%d OBJECT", system);
    for (int i = 0; i < count; i++) {
        int unit = system * SYSTEM_UNITS + i;
        buffer_format(&header, "void unit%d_update(World *world, float seconds);\nint unit%d_rate(void);\n", unit,
                      unit);
        buffer_format(lists, " src/system%d/unit%d.c", system, unit);
        write_unit(rig, system, i, count);
    }
    buffer_format(lists, ")\ntarget_link_libraries(game system%d)\n", system);
    write_if_changed(rig, rig_format(rig, "src/system%d/system%d.h", system, system), &header);
}

void generator_choose_folder(struct rig *rig, int unit_count) {
    const char *kept = getenv("GRAFT_BENCHMARK_PROJECTS");
    if (!kept || !kept[0])
        return;
    char *folder = path_resolve(NULL, kept);
    rig->folder = rig_format(rig, "%s/%s-%d", folder, rig->cc, unit_count);
    free(folder);
}

void generator_write(struct rig *rig, int unit_count, const char *own_sources) {
    int left = unit_count - 1;
    for (const char *space = own_sources; (space = strchr(space + 1, ' '));)
        left--;
    struct buffer lists = {0};
    buffer_format(&lists,
                  "cmake_minimum_required(VERSION 3.16)\nproject(game C)\ninclude_directories(src)\n"
                  "add_executable(game %s)\n",
                  own_sources);
    write_engine(rig);
    for (int system = 0; left > 0; system++, left -= SYSTEM_UNITS)
        write_system(rig, system, left < SYSTEM_UNITS ? left : SYSTEM_UNITS, &lists);
    write_if_changed(rig, "CMakeLists.txt", &lists);
    rig_write(rig, "build.sh",
              rig_format(rig,
                         "[ -f build/build.ninja ] || cmake -S . -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
                         "-DCMAKE_C_COMPILER=\"$CC\" -DCMAKE_C_FLAGS=\"$FLAGS %s\" "
                         "-DCMAKE_C_STANDARD_LIBRARIES=\"$LIBS %s -lm\"\n"
                         "start=$(date +%%s%%3N)\n"
                         "ninja -C build > build/output.txt\n"
                         "[ -f build/clean-ms ] || echo $(($(date +%%s%%3N) - start)) > build/clean-ms\n",
                         rig->flags ? rig->flags : "", rig->libs ? rig->libs : ""));
}

double generator_clean_build_ms(struct rig *rig) {
    return strtod(rig_read(rig, "build/clean-ms"), NULL);
}
