/* On the way to a resume point, each statement before the point is skipped unless the bridge has asked for it to run,
 * and a goto leads into each branch and loop around the point. The locals in scope there are reached through their
 * slots: in C by rewriting each use, and in C++ through references. */
#include "patch/frames/continuation.h"

#include "base/memory.h"
#include "patch/frames/declaration.h"
#include "patch/frames/route.h"

#include <stdlib.h>
#include <string.h>

enum mark {
    MARK_PASSED = 1 << 0, /* it comes before a point, or is a part of such a statement that can run alone */
    MARK_AROUND = 1 << 1, /* a point is at it, or inside it */
    MARK_BEFORE = 1 << 2,
    MARK_AFTER = 1 << 3,
    MARK_KEPT = 1 << 4 /* a declaration whose variables have slots */
};

struct writer {
    const struct syntax *syntax;
    uint8_t *marks;
    bool *has_slot;
    struct edits *edits;
};

struct continuation *continuation_create(struct syntax *syntax) {
    struct continuation *continuation = memory_alloc(sizeof *continuation);
    *continuation = (struct continuation){.references = 1, .syntax = syntax_retain(syntax)};
    return continuation;
}

struct continuation *continuation_retain(struct continuation *continuation) {
    continuation->references++;
    return continuation;
}

void continuation_release(struct continuation *self) {
    if (!self || --self->references)
        return;
    syntax_release(self->syntax);
    list_clear(&self->points);
    free(self);
}

bool continuation_has(const struct continuation *continuation, struct point point) {
    for (size_t i = 0; i < continuation->points.count; i++)
        if (point_equal(continuation->points.items[i], point))
            return true;
    return false;
}

void continuation_add(struct continuation *continuation, struct point point) {
    if (!point_exists(point) || continuation_has(continuation, point))
        return;
    struct resume_obstacle obstacle = point_find_obstacle(continuation->syntax, point);
    if (!obstacle.clause)
        list_push(&continuation->points, point);
    free(obstacle.clause);
}

bool continuation_keep_to_loops(struct continuation *continuation) {
    size_t count = continuation->points.count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct point point = continuation->points.items[i];
        int32_t loop = point_loop(continuation->syntax, point);
        if (loop == NONE || (point.call == NONE && syntax_loop_around(continuation->syntax, loop) == NONE))
            continuation->points.items[kept++] = point;
    }
    continuation->points.count = kept;
    return kept && kept < count;
}

/* ---- Which statements change ---- */

static void mark_passed(const struct syntax *syntax, uint8_t *marks, int32_t index) {
    const struct statement *statement = &syntax->statements[index];
    marks[index] |= MARK_PASSED;
    if (statement->kind == STATEMENT_VARIABLE)
        marks[statement->parent] |= MARK_KEPT;
    bool opens = statement->kind == STATEMENT_IF || statement->kind == STATEMENT_FOR ||
                 (statement->kind == STATEMENT_BLOCK && !syntax_block_declares(syntax, index));
    for (int32_t i = index + 1; opens && i < statement->end; i = syntax->statements[i].end) {
        const struct statement *part = &syntax->statements[i];
        if ((part->role == ROLE_ITEM || part->role >= ROLE_BODY) && part->kind != STATEMENT_LABEL &&
            part->kind != STATEMENT_NO_CODE && part->kind != STATEMENT_DECLARATION)
            mark_passed(syntax, marks, i);
    }
}

static void mark_point(const struct syntax *syntax, uint8_t *marks, struct point point) {
    struct route route;
    route_init(&route, syntax, point);
    for (size_t i = 0; i < route.passed.count; i++)
        if (syntax->statements[route.passed.items[i]].role != ROLE_CONDITION)
            mark_passed(syntax, marks, route.passed.items[i]);
    route_deinit(&route);
    marks[point.statement] |= point.is_after ? MARK_AFTER : MARK_BEFORE;
    if (syntax->statements[point.statement].kind == STATEMENT_VARIABLE)
        marks[syntax->statements[point.statement].parent] |= MARK_KEPT;
    for (int32_t i = point.statement; i != NONE; i = syntax->statements[i].parent)
        marks[i] |= MARK_AROUND;
}

static uint8_t *mark_statements(const struct continuation *continuation) {
    uint8_t *marks = memory_alloc((size_t)continuation->syntax->statement_count);
    for (size_t i = 0; i < continuation->points.count; i++) {
        mark_point(continuation->syntax, marks, continuation->points.items[i]);
        mark_point(continuation->syntax, marks,
                   point_for_exception(continuation->syntax, continuation->points.items[i]));
    }
    return marks;
}

bool *continuation_list_slots(const struct continuation *continuation) {
    const struct syntax *syntax = continuation->syntax;
    uint8_t *marks = mark_statements(continuation);
    bool *has_slot = memory_alloc((size_t)syntax->variable_count + 1);
    for (int32_t i = 0; i < syntax->variable_count; i++) {
        const struct variable *variable = &syntax->variables[i];
        has_slot[i] = !variable->is_constant && (variable->statement == NONE ||
                                                 marks[syntax->statements[variable->statement].parent] & MARK_KEPT);
    }
    free(marks);
    return has_slot;
}

/* ---- Statements ---- */

static void add_arrival(const struct writer *writer, struct buffer *pattern, int32_t index, bool is_after) {
    if (writer->marks[index] & (is_after ? MARK_AFTER : MARK_BEFORE))
        buffer_format(pattern, " GRAFT__ARRIVE(%u) ", point_number((struct point){index, is_after, NONE}));
}

static void add_edit(const struct writer *writer, struct span span, struct buffer *pattern) {
    edits_add(writer->edits, span, "%s", buffer_string(pattern));
    buffer_deinit(pattern);
}

static void write_declaration(const struct writer *writer, int32_t index) {
    const struct syntax *syntax = writer->syntax;
    struct buffer pattern = {0};
    declaration_write_type(syntax, index, &pattern);
    for (int32_t i = index + 1; i < syntax->statements[index].end; i++) {
        add_arrival(writer, &pattern, i, false);
        (syntax->head->is_cxx ? declaration_write_cxx : declaration_write_c)(syntax, syntax_declared(syntax, i),
                                                                             &pattern);
        add_arrival(writer, &pattern, i, true);
    }
    add_edit(writer, syntax->statements[index].span, &pattern);
}

/* A switch is entered at the case that the point follows. */
static void add_cases(const struct writer *writer, struct buffer *pattern, int32_t block) {
    const struct statement *statements = writer->syntax->statements;
    int32_t label = NONE, labelled = NONE;
    for (int32_t i = block + 1; i < statements[block].end; i = statements[i].end) {
        label = statements[i].kind == STATEMENT_LABEL ? i : label;
        if (label == NONE || !(writer->marks[i] & MARK_AROUND))
            continue;
        buffer_format(pattern, " if (GRAFT__WITHIN(%d, %d)) goto graft__into_%d; ", i, statements[i].end, label);
        if (label != labelled)
            edits_add(writer->edits, statements[label].span, SAME " graft__into_%d:; ", label);
        labelled = label;
    }
}

static void add_jumps(const struct writer *writer, struct buffer *pattern, int32_t index) {
    const struct statement *statements = writer->syntax->statements;
    for (int32_t i = index + 1; i < statements[index].end; i = statements[i].end) {
        if (statements[i].role < ROLE_BODY || !(writer->marks[i] & MARK_AROUND))
            continue;
        if (statements[index].kind == STATEMENT_SWITCH)
            add_cases(writer, pattern, i);
        else
            buffer_format(pattern, " if (GRAFT__WITHIN(%d, %d)) goto graft__into_%d; ", i, statements[i].end, i);
    }
}

/* The first clause of a for is moved ahead of the loop, so that the point at its head can follow it. */
static void write_statement(const struct writer *writer, int32_t index) {
    const struct syntax *syntax = writer->syntax;
    const struct statement *statement = &syntax->statements[index];
    bool is_branch = statement->role >= ROLE_BODY, is_around = writer->marks[index] & MARK_AROUND;
    int32_t init = statement->kind == STATEMENT_FOR && is_around ? syntax_child(syntax, index, ROLE_INIT) : NONE;
    struct buffer pattern = {0};
    buffer_format(&pattern, is_branch && is_around ? "{ graft__into_%d: " : "{ ", index);
    buffer_format(&pattern, "if (GRAFT__REACHES(%d, %d)) { ", index, statement->end);
    if (init != NONE)
        buffer_format(&pattern, PIECE, PIECE_OF(syntax->statements[init].span));
    add_arrival(writer, &pattern, index, false);
    add_jumps(writer, &pattern, index);
    if (init != NONE)
        buffer_format(&pattern, AT "for (;" PIECE, statement->span.start, statement->mark, statement->span.end);
    else
        buffer_format(&pattern, SAME);
    buffer_format(&pattern, writer->marks[index] & MARK_PASSED ? " GRAFT__DONE(%d) }" : " }", index);
    add_arrival(writer, &pattern, index, true);
    buffer_format(&pattern, " }");
    add_edit(writer, statement->span, &pattern);
}

static void write_statements(const struct writer *writer) {
    const struct statement *statements = writer->syntax->statements;
    for (int32_t i = 1; i < writer->syntax->statement_count; i++) {
        enum statement_kind parent = statements[statements[i].parent].kind;
        if (writer->marks[i] & MARK_KEPT)
            write_declaration(writer, i);
        else if (writer->marks[i] && parent != STATEMENT_DECLARATION && parent != STATEMENT_TRY &&
                 parent != STATEMENT_SWITCH)
            write_statement(writer, i);
    }
}

/* ---- Expressions ---- */

/* Lets an assignment of several parts be made in part, and without its calls. */
static void write_stores(const struct writer *writer) {
    const struct syntax *syntax = writer->syntax;
    list_for_each (store, &syntax->stores) {
        bool is_first = store == syntax->stores.items || store[-1].statement != store->statement;
        bool is_last =
            store + 1 == syntax->stores.items + syntax->stores.count || store[1].statement != store->statement;
        if (!(writer->marks[store->statement] & MARK_PASSED) || (is_first && is_last))
            continue;
        if (is_first && store->target.end)
            edits_add(writer->edits, store->target, AT "GRAFT__ASSIGN(%d)" SAME "GRAFT__ASSIGNED(%d)",
                      store->target.start, store->statement, store->statement);
        if (store->has_effects && store->can_be_skipped)
            edits_add(writer->edits, store->span, AT "(GRAFT__SKIPS_CALLS(%d) ? GRAFT__NOTHING : " SAME ")",
                      store->span.start, store->statement);
    }
}

/* Lets a statement take the result of a call that the old code has made. */
static void write_results(const struct writer *writer, const struct continuation *continuation) {
    const struct syntax *syntax = writer->syntax;
    for (size_t i = 0; i < continuation->points.count; i++) {
        struct point point = continuation->points.items[i];
        if (!point_takes_result(syntax, point))
            continue;
        const struct effect *call = &syntax->effects.items[point.call];
        const char *type = syntax_string(syntax, call->result);
        char *result = string_equal(type, "void")
                           ? string_copy("(void)0")
                           : string_format("GRAFT__RESULT(%s)", syntax->head->is_cxx ? "" : type);
        edits_add(writer->edits, call->span, AT "(GRAFT__RETURNED(%d) ? %s : " SAME ")", call->span.start,
                  point.call + 1, result);
        free(result);
    }
}

static bool is_in_same_macro(const struct use *a, const struct use *b) {
    return a->macro.end && a->macro.start == b->macro.start && a->variable == b->variable;
}

/* If a macro has the local's name in its own body, or makes a string of it, the use can't be replaced. Then the name is
 * itself defined as a macro around that call. */
static void write_use_in_macro(const struct writer *writer, const struct use *use, struct span token) {
    const struct syntax *syntax = writer->syntax;
    const char *name = syntax_variable_name(syntax, use->variable);
    bool is_first = true, is_spelled = true, is_repeated = false;
    list_for_each (other, &syntax->uses) {
        is_first &= other >= use || !is_in_same_macro(use, other);
        is_repeated |= other < use && other->offset == use->offset && is_in_same_macro(use, other);
        is_spelled &= other->is_spelled || !is_in_same_macro(use, other);
    }
    if (is_first && is_spelled)
        edits_add(writer->edits, use->macro, SAME);
    else if (is_first)
        edits_add(writer->edits, use->macro, "#define %s GRAFT__LOCAL(%d, %s)" SAME "#undef %s", name, use->variable,
                  name, name);
    if (is_spelled && !is_repeated)
        edits_replace_token(writer->edits, token, string_format("GRAFT__LOCAL(%d, %s)", use->variable, name));
}

static void write_uses(const struct writer *writer) {
    const struct syntax *syntax = writer->syntax;
    list_for_each (use, &syntax->uses) {
        const struct variable *variable = &syntax->variables[use->variable];
        const char *name = syntax_variable_name(syntax, use->variable);
        struct span token = {use->offset, use->offset + variable->name_span.end - variable->name_span.start};
        if (!writer->has_slot[use->variable])
            continue;
        if (!syntax->head->is_cxx && use->macro.end)
            write_use_in_macro(writer, use, token);
        else if (!syntax->head->is_cxx)
            edits_add(writer->edits, token, AT "GRAFT__LOCAL(%d, %s)", use->offset, use->variable, name);
        else if (use->is_in_decltype && !variable->type.is_reference)
            edits_replace_token(writer->edits, token, string_format("__graft::declared(%s)", name));
    }
}

/* ---- The whole ---- */

/* C++ can't declare a parameter's name again in the outermost block. */
static void write_entry(const struct writer *writer, size_t number) {
    const struct syntax *syntax = writer->syntax;
    struct buffer pattern = {0}, inner = {0};
    buffer_format(&pattern, "char " GLUE_FUNCTION "%zu; GRAFT__BEGIN(%d) ", number, syntax->variable_count + 1);
    for (int32_t i = 0; i < syntax->variable_count && syntax->variables[i].statement == NONE; i++) {
        const char *name = syntax_variable_name(syntax, i);
        if (!syntax->head->is_cxx) {
            buffer_format(&pattern, "GRAFT__MARK(" GLUE_VARIABLE "%d_%s) GRAFT__PARAMETER(%d, %s) ", i, name, i, name);
            continue;
        }
        buffer_format(&pattern,
                      "GRAFT__MARK(" GLUE_VARIABLE "%d_%s) void *graft__pointer_%d; auto &graft__own_%d = "
                      "__graft::parameter(graft__slots[%d], graft__pointer_%d, __graft::plain<decltype(%s)>(), %s); ",
                      i, name, i, i, i, i, name, name);
        buffer_format(&inner, "auto &%s = graft__own_%d; GRAFT__MARK(" GLUE_PARAMETER "%d_%s) ", name, i, i, name);
    }
    buffer_format(&pattern, inner.size ? "{ %s {" SAME "} }" : "%s" SAME, buffer_string(&inner));
    struct span body = syntax->statements[0].span;
    add_edit(writer, (struct span){body.start + 1, body.end - 1}, &pattern);
    buffer_deinit(&inner);
}

void continuation_write(const struct continuation *continuation, const char *header, size_t number,
                        struct edits *edits) {
    const struct syntax *syntax = continuation->syntax;
    struct writer writer = {syntax, mark_statements(continuation), continuation_list_slots(continuation), edits};
    edits_add(edits, (struct span){syntax->head->top, syntax->head->top}, "#include \"%s\"", header);
    write_entry(&writer, number);
    write_statements(&writer);
    write_stores(&writer);
    write_results(&writer, continuation);
    write_uses(&writer);
    free(writer.marks);
    free(writer.has_slot);
}
