#include "build/units/unit.h"

#include "build/compile/compiler.h"
#include "build/compile/lexer.h"
#include "build/compile/toolchain.h"
#include "build/files/source_file.h"

#include <string.h>

bool unit_is_pending(const struct unit *unit) {
    return unit->edit.is_pending;
}

bool unit_is_active(const struct unit *unit) {
    return unit->role != UNIT_IDLE;
}

bool unit_is_gone(const struct unit *unit) {
    return !unit->source->stamp.inode;
}

bool unit_is_left_behind(const struct unit *unit) {
    /* The file may have been removed before its headers were known. */
    return unit_is_gone(unit) && (unit->running.inputs.count <= 1 || !inputs_are_current(&unit->running.inputs));
}

bool unit_uses(const struct unit *unit, const struct source_file *source) {
    return unit->source == source || inputs_find(&unit->running.inputs, source) ||
           (unit->edit.object && inputs_find(&unit->edit.object->inputs, source));
}

bool unit_is_cxx(const struct unit *unit) {
    return unit->command->language == LANGUAGE_CXX;
}

const char *unit_compiler(const struct unit *unit) {
    return unit->command->compiler;
}

bool unit_is_link_time_optimized(const struct unit *unit) {
    return unit->command->link_time_optimized;
}

bool unit_is_module_interface(const struct unit *unit) {
    const char *text = unit->source->text->bytes;
    struct lexer lexer = lexer_start(unit_is_cxx(unit) && strstr(text, "export") ? text : "");
    for (struct token last = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; last = token)
        if (last.kind == TOKEN_WORD && token_is(last, "export") && token_is(token, "module"))
            return true;
    return false;
}

struct command *unit_generation_command(const struct unit *unit) {
    if (!unit->deoptimized)
        return command_retain(unit->command);
    struct command *command = command_borrow(unit->command, unit->file);
    arguments_add(&command->flags, "-O0", "-Wp,-U_FORTIFY_SOURCE", "-Wno-error", NULL);
    return command;
}

struct command *unit_command_for(const struct unit *unit, enum object_flavor flavor) {
    return flavor == OBJECT_BASELINE ? command_retain(unit->command) : unit_generation_command(unit);
}

void unit_replace_command(struct unit *unit, struct command *command) {
    command_release(unit->command);
    unit->command = command;
}

static void add_paths(const struct unit_input_list *inputs, struct string_set *paths) {
    for (size_t i = 0; i < inputs->count; i++)
        set_add(paths, inputs->items[i].source->path);
}

bool object_file_list_inputs(const struct object_file *object, struct string_set *paths) {
    add_paths(&object->inputs, paths);
    add_paths(&object->unit->running.inputs, paths);
    return object->unit->running.has_headers;
}

bool unit_compile_is_running(const struct unit_compile *compile) {
    return compile->compile != NULL;
}

static bool was_written(const struct unit_input_list *inputs, uint64_t since) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].source->written_at > since)
            return true;
    return false;
}

bool unit_compile_is_outdated(const struct unit_compile *compile) {
    const struct unit *unit = compile->unit;
    return unit_compile_is_running(compile) &&
           (compile->deoptimized != unit->deoptimized || unit->source->written_at > compile->started_at ||
            was_written(&unit->running.inputs, compile->started_at) ||
            (unit->edit.object && was_written(&unit->edit.object->inputs, compile->started_at)));
}

void unit_compile_cancel(struct unit_compile *compile) {
    compile_cancel(compile->compile);
    compile->compile = NULL;
}

void unit_drop_object(struct unit *unit) {
    unit_compile_cancel(&unit->edit.compile);
    object_file_release(unit->edit.object);
    unit->edit.object = NULL;
}

void unit_drop_baseline(struct unit *unit) {
    unit_compile_cancel(&unit->baseline.compile);
    object_file_release(unit->baseline.object);
    unit->baseline.object = NULL;
}
