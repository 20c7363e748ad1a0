#include "patch/data/refusal.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"
#include "binary/types/classes.h"
#include "patch/data/type_edits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A variable or a block that an error names. */
struct subject {
    char *text; /* null if it is unknown */
    struct location location;
    bool is_local;
};

static struct subject describe_variable(struct sources *sources, const struct root *root) {
    Dwarf_Die die = root->die;
    const char *name = root->name ? root->name : "a temporary";
    return (struct subject){root->function ? string_format("the local %s of %s()", name, root->function)
                            : die.addr     ? string_format("the variable %s", name)
                                           : string_copy(name),
                            die.addr ? location_of_die(sources, &die) : (struct location){0}, root->function != NULL};
}

static struct subject describe_block(struct program *program, const struct wire_object *block) {
    struct subject subject = {0};
    struct buffer text = {0};
    struct image *image = program_image_at(program, block->site - 1);
    const struct symbol *function = image ? image_symbol_at(image, block->site - 1) : NULL;
    buffer_format(&text, "a block of %" PRIu64 " bytes", block->size);
    if (image)
        subject.location = location_of_address(image, block->site - 1);
    if (subject.location.file) {
        const struct definition *definition = program_function_at(program, block->site - 1);
        if (definition || function)
            buffer_format(&text, " that %s() allocated", definition ? definition->name : function->name);
        buffer_format(&text, " at %s:%d", strrchr(subject.location.file, '/') + 1, subject.location.line);
    } else if (image) {
        buffer_format(&text, " allocated through %s", image->name);
    }
    subject.text = buffer_release(&text);
    return subject;
}

static struct subject describe(const struct roots *roots, const struct wire_object *object) {
    if (object->root >= 0 && (uint64_t)object->root < roots->all.count)
        return describe_variable(roots->conversions->changes->fresh.sources, roots->all.items + object->root);
    if (object->size)
        return describe_block(roots->conversions->changes->plan->program, object);
    return (struct subject){.text = object->address ? string_format("memory at 0x%" PRIx64, object->address) : NULL};
}

static const char *enumerator_name(const struct type *type, int64_t value) {
    for (size_t i = 0; i < type->enumerator_count; i++)
        if (type->enumerators[i].value == value)
            return type->enumerators[i].name;
    return "?";
}

static enum diagnostic_kind explain_unconvertible(const struct conversion *conversion, const char *type,
                                                  const char *object, struct buffer *text) {
    if (conversion->old->digest || conversion->new->digest) {
        buffer_format(text, "%s holds it in types that nest more than %d deep", object, TYPE_DEPTH_LIMIT);
        return DIAGNOSTIC_LAYOUT_UNCONVERTIBLE;
    }
    if (conversion->storage_for) {
        char *content = type_describe(conversion->storage_for);
        buffer_format(text, "%s has bytes that may be a %s in its old layout, and their number depends on its size",
                      object, content);
        free(content);
        return DIAGNOSTIC_LAYOUT_UNTYPED;
    }
    if (conversion->obstacle) {
        buffer_format(text, "%s holds %s", object, conversion->obstacle);
        return DIAGNOSTIC_LAYOUT_OF_CLASS;
    }
    if (conversion->wire.flags & WIRE_UNCONVERTIBLE &&
        (conversion->new->cpp.is_nontrivial || conversion->new->cpp.has_constructor || conversion->new->cpp.argument ||
         conversion->old->cpp.is_nontrivial || conversion->wire.kind == WIRE_TYPE_ARRAY)) {
        buffer_format(text, "%s can't be rebuilt that way, and %s holds one", type, object);
        return DIAGNOSTIC_LAYOUT_OF_CLASS;
    }
    if (conversion->wire.kind == WIRE_TYPE_UNION)
        buffer_format(text, "it is in a union in %s, and nothing says which member is in use", object);
    else
        buffer_format(text, "%s holds a value that has no conversion to the new type", object);
    return DIAGNOSTIC_LAYOUT_UNCONVERTIBLE;
}

/* Writes the part of the error that follows "but". `object` is what is in the way, and `holder` has the pointer to
 * it. */
static enum diagnostic_kind explain(const struct wire_migration_report *report, const struct conversion *conversion,
                                    const char *type, const char *object, const char *holder, struct buffer *text) {
    switch (report->refusal) {
    case WIRE_REFUSED_UNCONVERTIBLE:
        return explain_unconvertible(conversion, type, object, text);
    case WIRE_REFUSED_REMOVED_ENUMERATOR:
        buffer_format(text, "%s still holds the value %s, which is gone", object,
                      enumerator_name(conversion->old, report->value));
        return DIAGNOSTIC_LAYOUT_UNCONVERTIBLE;
    case WIRE_REFUSED_CALLBACK_CRASHED:
        buffer_format(text, "the GRAFT_CONVERT callback of %s crashed on %s", type, object);
        return DIAGNOSTIC_MIGRATION_FAILED;
    case WIRE_REFUSED_POINTS_AT_REMOVED:
        buffer_format(text, "%s points at a part of %s that would be gone", holder, object);
        return DIAGNOSTIC_LAYOUT_POINTED_AT;
    case WIRE_REFUSED_POINTS_AT_RETYPED:
        buffer_format(text, "%s points into %s, and would no longer have the type of what it points at", holder,
                      object);
        return DIAGNOSTIC_LAYOUT_POINTED_AT;
    case WIRE_REFUSED_FIXED:
        buffer_format(text, "%s points into %s, which the new code doesn't have", holder, object);
        return DIAGNOSTIC_LAYOUT_POINTED_AT;
    case WIRE_REFUSED_AMBIGUOUS_WORD:
        buffer_format(text, "%s holds a number that may be an address in %s (with -pie there would be no doubt)",
                      holder, object);
        return DIAGNOSTIC_LAYOUT_POINTED_AT;
    case WIRE_REFUSED_INSIDE_UNTYPED:
        buffer_format(text, "%s points at a %s inside %s, which is untyped like an arena, or a union", holder, type,
                      object);
        return DIAGNOSTIC_LAYOUT_UNTYPED;
    case WIRE_REFUSED_UNKNOWN_MEMORY:
        buffer_format(text, "%s points at a %s in %s, which is neither a variable nor a block from malloc()", holder,
                      type, object);
        return DIAGNOSTIC_LAYOUT_UNTYPED;
    case WIRE_REFUSED_ALSO_UNTYPED:
        buffer_format(text, "%s is also held as raw memory, as an arena or a generic container would hold it", object);
        return DIAGNOSTIC_LAYOUT_UNTYPED;
    case WIRE_REFUSED_AMBIGUOUS_BLOCK:
        buffer_format(text, "%s may be a %s, though no pointer of that type leads to it", object, type);
        return conversion->new->cpp.is_nontrivial || conversion->wire.flags &WIRE_UNCONVERTIBLE
                   ? DIAGNOSTIC_LAYOUT_OF_CLASS
                   : DIAGNOSTIC_LAYOUT_UNTYPED;
    case WIRE_REFUSED_ONLY_CAST:
        buffer_format(text, "only casts lead to a %s, and raw memory in %s may hold some", type, object);
        return DIAGNOSTIC_LAYOUT_UNTYPED;
    case WIRE_REFUSED_CONFLICTING_TYPES:
        buffer_format(text, "pointers disagree on whether %s is a %s", object, type);
        return DIAGNOSTIC_LAYOUT_UNTYPED;
    case WIRE_REFUSED_ARENA_START:
        buffer_format(text, "%s is at the very start of its arena, and a pointer there may mean either", object);
        return DIAGNOSTIC_LAYOUT_POINTED_AT;
    case WIRE_REFUSED_END_OR_START:
        buffer_format(text, "%s may mean the end of an array in %s, or the start of what follows that", holder, object);
        return DIAGNOSTIC_LAYOUT_POINTED_AT;
    case WIRE_REFUSED_PAYLOAD:
        buffer_format(text, "%s may have other data behind its %s", object, type);
        return DIAGNOSTIC_LAYOUT_WITH_PAYLOAD;
    case WIRE_REFUSED_NO_VTABLE:
        buffer_format(text, "%s holds a %s, and the new code has no vtable that fits it", object, type);
        return DIAGNOSTIC_LAYOUT_OF_CLASS;
    case WIRE_REFUSED_MEMBER_POINTER:
        buffer_format(text, "%s holds a pointer to a member of %s, which would lead to another", object,
                      conversion->old->cpp.argument && conversion->old->cpp.argument->name
                          ? conversion->old->cpp.argument->name
                          : "it");
        return DIAGNOSTIC_LAYOUT_POINTED_AT;
    case WIRE_REFUSED_ARRAY_FROM_NEW:
        buffer_format(text, "%s may be an array from new[], which is laid out otherwise for a class with a destructor",
                      object);
        return DIAGNOSTIC_LAYOUT_OF_CLASS;
    case WIRE_REFUSED_NO_MEMORY:
        buffer_format(text, "the game has no memory for the new objects");
        return DIAGNOSTIC_MIGRATION_FAILED;
    default:
        buffer_format(text, "the runtime could not use Graft's description of the types");
        return DIAGNOSTIC_MIGRATION_FAILED;
    }
}

/* The runtime may name a type that only moves, or none. The error should open with a type that was edited. */
static const struct conversion *find_edited_type(const struct conversions *conversions,
                                                 const struct conversion *named) {
    if (conversion_is_changed(named) &&
        (named->changed_part || !type_same_layout(named->old, named->new) || !named->old->cpp.is_nontrivial))
        return named;
    for (size_t i = 0; i < conversions->all.count; i++) {
        const struct conversion *conversion = conversions->all.items[i];
        if ((conversion_is_changed(conversion) &&
             !(conversion->old->cpp.is_nontrivial && type_same_layout(conversion->old, conversion->new))) ||
            !type_same_virtuals(conversion->old, conversion->new))
            return conversion;
    }
    return named;
}

static void explain_stale_code(const struct roots *roots, const struct stale_code *code,
                               const struct wire_object *holder, struct diagnostic_list *diagnostics) {
    struct cause cause =
        code->layout
            ? cause_of(roots, code->layout)
            : (struct cause){.text = string_format("The parameters or result of `%s` change", code->callee->name),
                             .location = definition_location(code->callee)};
    struct subject subject = describe(roots, holder);
    struct diagnostic *diagnostic =
        diagnostic_add(diagnostics, code->is_pointer ? DIAGNOSTIC_LAYOUT_POINTED_AT : DIAGNOSTIC_LAYOUT_OF_CLASS,
                       cause.location, "%s, but %s holds %s.", cause.text, subject.text, code->text);
    if (code->location.file)
        diagnostic_add_note(diagnostic, code->location, "It comes from here.");
    free(subject.text);
    free(cause.text);
}

void refusal_explain(const struct roots *roots, const struct stale_code_list *stale_code,
                     const struct wire_migration_report *report, struct diagnostic_list *diagnostics) {
    for (size_t i = 0; report->refusal == WIRE_REFUSED_OLD_CODE && i < stale_code->count; i++) {
        if (stale_code->items[i].address == (uint64_t)report->value) {
            explain_stale_code(roots, &stale_code->items[i], &report->object, diagnostics);
            return;
        }
    }
    const struct conversion_list *conversions = &roots->conversions->all;
    const struct conversion *conversion =
        conversions->items[report->type < conversions->count ? report->type : WIRE_NO_TYPE];
    struct subject subjects[] = {describe(roots, &report->object), describe(roots, &report->holder)};
    struct cause cause = cause_of(roots, find_edited_type(roots->conversions, conversion));
    struct buffer text = {0};
    char *type = catalogs_describe(&roots->conversions->changes->layouts->catalogs, conversion->old);
    enum diagnostic_kind kind = explain(report, conversion, type, subjects[0].text ? subjects[0].text : "the game",
                                        subjects[1].text ? subjects[1].text : "a pointer", &text);
    struct diagnostic *diagnostic =
        diagnostic_add(diagnostics, kind, cause.location, "%s, but %s.", cause.text, text.bytes);
    for (size_t i = 0; i < 2; i++) {
        bool may_be_unset = i == 1 && subjects[i].is_local && kind == DIAGNOSTIC_LAYOUT_UNTYPED;
        if (subjects[i].location.file)
            diagnostic_add_note(diagnostic, subjects[i].location, "This is %s.%s", subjects[i].text,
                                may_be_unset ? " If it has no value yet, initialize it." : "");
        free(subjects[i].text);
    }
    buffer_deinit(&text);
    free(type);
    free(cause.text);
}
