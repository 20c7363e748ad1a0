#include "patch/data/summary.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/types/classes.h"
#include "patch/data/containers/containers.h"
#include "patch/data/flat_members.h"
#include "patch/data/member_helpers.h"
#include "patch/data/type_edits.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES_SHOWN = 4,
    SENTENCES_SHOWN = 6
};

static void write_count(struct buffer *text, uint64_t count) {
    if (count >= 1000)
        write_count(text, count / 1000);
    buffer_format(text, count >= 1000 ? ",%03" PRIu64 : "%" PRIu64, count % 1000);
}

static void write_edits(struct buffer *text, const struct type_edit *edits, size_t count) {
    const char *separator = ": ";
    for (enum edit_verb verb = 0; verb < EDIT_VERB_COUNT; verb++) {
        size_t shown = 0;
        for (const struct type_edit *edit = edits; edit < edits + count; edit++) {
            if (edit->verb != verb || ++shown > NAMES_SHOWN)
                continue;
            if (shown == 1)
                buffer_format(text, "%s%s ", separator, edit_verbs[verb]);
            buffer_format(text, "%s%s%s%s", shown == 1 ? "" : ", ", edit->old_name ? edit->old_name : "",
                          edit->old_name ? " to " : "", edit->name);
            separator = "; ";
        }
        if (shown > NAMES_SHOWN)
            buffer_format(text, " and %zu more", shown - NAMES_SHOWN);
    }
}

static uint64_t count_objects(const struct conversions *conversions, const struct conversion *conversion,
                              const uint64_t *counts, size_t type_count) {
    uint64_t count = 0;
    for (size_t i = 0; i < type_count; i++)
        if (conversions->all.items[i]->wire.old.id == conversion->wire.old.id)
            count += counts[i];
    return count;
}

static bool has_written_constructor(const struct type *type) {
    Dwarf_Die method = type->die;
    size_t length = type->cpp.has_constructor && type->name ? strcspn(type->name, "<") : 0;
    for (int end = !length || dwarf_child(&method, &method); !end; end = dwarf_siblingof(&method, &method)) {
        const char *name = dwarf_diename(&method);
        if (name && strcspn(name, "<") == length && strncmp(name, type->name, length) == 0 &&
            !dwarf_hasattr(&method, DW_AT_artificial) && !dwarf_hasattr(&method, DW_AT_defaulted))
            return true;
    }
    return false;
}

/* Warns of an added number or pointer that only a constructor sets, since constructors don't run again. An empty string
 * or container is no surprise. */
static void note_if_unset(const struct roots *roots, const struct conversion *conversion, struct type_edit *edit,
                          struct diagnostic_list *diagnostics) {
    const struct member *member = type_member(conversion->new, edit->name);
    if (!member || conversion->wire.flags & WIRE_DEFAULTS ||
        map_get(&roots->conversions->hooks.callbacks, conversion->wire.new.id) ||
        !has_written_constructor(conversion->new))
        return;
    const struct definition *helper =
        map_get(&roots->conversions->hooks.helpers, helper_key(conversion->wire.new.id, edit->name));
    bool is_smart = container_class_of(member->type)->is_owning_pointer;
    if (helper ? is_smart && helper_only_clears(helper) : member->type->kind != TYPE_STRUCT && !member_is_vptr(member))
        diagnostic_add(diagnostics, DIAGNOSTIC_MEMBER_UNSET,
                       location_of_die(roots->conversions->changes->fresh.sources, &edit->die),
                       "%s.%s is %s in the live objects, since their constructors don't run again.",
                       conversion->new->name, edit->name,
                       is_smart || member->type->kind == TYPE_POINTER ? "null" : "zero");
}

static void write_objects(struct buffer *text, const struct conversion *conversion, uint64_t count) {
    if (!count) {
        buffer_format(text, "; no live objects");
        return;
    }
    buffer_format(text, "; ");
    write_count(text, count);
    buffer_format(text, " %s%s %s", conversion->old->kind == TYPE_ENUM ? "value" : "object", count == 1 ? "" : "s",
                  conversion->wire.old.size == conversion->wire.new.size ? "converted" : "moved");
}

static char *describe_change(const struct roots *roots, const struct conversion *conversion, const uint64_t *counts,
                             size_t type_count, struct diagnostic_list *diagnostics) {
    struct type_edit_list found = {0};
    struct buffer text = {0};
    type_edits_list(roots, conversion, &found);
    struct type_edit *edits = found.items;
    size_t count = found.count;
    bool same_virtuals = type_same_virtuals(conversion->old, conversion->new);
    if (!count && same_virtuals && (conversion->changed_part || !conversion_is_changed(conversion)))
        return NULL;
    struct catalog_entry *entry = catalogs_entry(&roots->conversions->changes->fresh, conversion->new);
    buffer_format(&text, "%s", conversion->new->name || !entry ? conversion->new->name : entry->key);
    for (size_t i = 0; i < count; i++)
        if (edits[i].verb == EDIT_RENAMED)
            diagnostic_add(diagnostics, DIAGNOSTIC_FIELD_RENAMED,
                           location_of_die(roots->conversions->changes->fresh.sources, &edits[i].die),
                           "%s.%s is taken for a new name of %s, and keeps its values.", text.bytes, edits[i].name,
                           edits[i].old_name);
    uint64_t objects = count_objects(roots->conversions, conversion, counts, type_count);
    for (size_t i = 0; objects && i < count; i++)
        if (edits[i].verb == EDIT_ADDED)
            note_if_unset(roots, conversion, &edits[i], diagnostics);
    if (conversion->wire.old.size != conversion->wire.new.size)
        buffer_format(&text, " %" PRIu64 " → %" PRIu64 " bytes", conversion->wire.old.size, conversion->wire.new.size);
    write_edits(&text, edits, count);
    if (!same_virtuals)
        buffer_format(&text, "%s virtual functions changed", count ? ";" : ":");
    if (conversion_is_changed(conversion))
        write_objects(&text, conversion, objects);
    list_clear(&found);
    return buffer_release(&text);
}

void summary_write(const struct roots *roots, const uint64_t *counts, size_t type_count, struct buffer *summary,
                   struct diagnostic_list *diagnostics) {
    struct string_list sentences = {0};
    const struct change_list *changed = &roots->conversions->changes->changed;
    for (size_t i = 0; i < changed->count; i++) {
        const struct change *change = changed->items[i];
        const struct conversion *conversion = conversions_get(roots->conversions, change->old, change->new);
        char *sentence =
            change->entry->in_library ? NULL : describe_change(roots, conversion, counts, type_count, diagnostics);
        if (sentence)
            list_push(&sentences, sentence);
    }
    for (size_t i = 0; i < roots->statics.count; i++) {
        char *sentence = cause_of_variable(roots, roots->statics.items[i]).text;
        if (sentence)
            list_push(&sentences, sentence);
    }
    for (size_t i = 0; i < sentences.count && i < SENTENCES_SHOWN; i++)
        buffer_format(summary, "%s%s", summary->size ? ". " : "", sentences.items[i]);
    if (sentences.count > SENTENCES_SHOWN)
        buffer_format(summary, ". %zu more changes", sentences.count - SENTENCES_SHOWN);
    list_deinit(&sentences, free);
}
