#include "front/dap/hit_actions.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/bound_breakpoints.h"
#include "front/dap/breakpoints.h"
#include "front/dap/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Returns whether the text is valid, and sets *met. A bare number means "from that hit on", as in lldb-dap. */
static bool test_hit_condition(const char *text, unsigned long hits, bool *met) {
    text += strspn(text, " ");
    size_t length = strspn(text, "<>=%");
    const char *digits = text + length + strspn(text + length, " ");
    char *end;
    unsigned long number = strtoul(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || end[strspn(end, " ")])
        return false;
    const struct {
        const char *sign;
        bool met;
    } tests[] = {
        {"", hits >= number},  {">=", hits >= number}, {">", hits > number}, {"==", hits == number},
        {"=", hits == number}, {"<=", hits <= number}, {"<", hits < number}, {"%", number && hits % number == 0},
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        if (strlen(tests[i].sign) == length && strncmp(tests[i].sign, text, length) == 0) {
            *met = tests[i].met;
            return true;
        }
    }
    return false;
}

bool hit_condition_is_valid(const char *hit_condition) {
    bool met;
    return !hit_condition || test_hit_condition(hit_condition, 0, &met);
}

/* The brace that closes the one at `open`, or null. */
static const char *find_closing(const char *open) {
    int depth = 0;
    for (const char *at = open; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth == 0)
            return at;
    }
    return NULL;
}

/* In a message, {EXPRESSION} stands for its value, \n and \t are as in C, and \ before anything else keeps that. */
static void write_log(struct adapter *adapter, const struct frame_position *position, const char *message) {
    struct buffer line = {0};
    for (const char *at = message; *at; at++) {
        const char *closing = *at == '{' ? find_closing(at) : NULL;
        if (closing) {
            char *expression = memory_copy(at + 1, (size_t)(closing - at - 1));
            char *value = values_text(adapter, position, expression);
            buffer_format(&line, "%s", value);
            free(value);
            free(expression);
            at = closing;
        } else if (*at == '\\' && at[1]) {
            at++;
            buffer_append(&line, *at == 'n' ? "\n" : *at == 't' ? "\t" : at, 1);
        } else {
            buffer_append(&line, at, 1);
        }
    }
    editor_say(&adapter->editor, "console", "%s", buffer_string(&line));
    buffer_deinit(&line);
}

static bool condition_holds(struct adapter *adapter, const struct frame_position *position, const char *condition) {
    char *expression = string_format("(%s) ? 1 : 0", condition), *value = values_text(adapter, position, expression);
    bool holds = !string_equal(value, "0");
    free(value);
    free(expression);
    return holds;
}

cJSON *hit_actions_run(struct adapter *adapter, const struct frame_position *position, bool stepping) {
    struct breakpoint_list found = {0};
    breakpoints_find_at(adapter->breakpoints, position->pc, &found);
    if (!found.count && !stepping) {
        /* lldb has found the place in a library that was loaded a moment ago. */
        breakpoints_update_all(adapter);
        breakpoints_find_at(adapter->breakpoints, position->pc, &found);
    }
    cJSON *ids = cJSON_CreateArray();
    for (size_t i = 0; i < found.count; i++) {
        struct breakpoint *breakpoint = found.items[i];
        if (breakpoint->condition && (stepping || found.count > 1) &&
            !condition_holds(adapter, position, breakpoint->condition))
            continue;
        bool met = true;
        breakpoint->hits++;
        if (breakpoint->hit_condition)
            test_hit_condition(breakpoint->hit_condition, breakpoint->hits, &met);
        if (met && breakpoint->log_message)
            write_log(adapter, position, breakpoint->log_message);
        else if (met)
            cJSON_AddItemToArray(ids, cJSON_CreateNumber(breakpoint->id));
    }
    list_clear(&found);
    return ids;
}
