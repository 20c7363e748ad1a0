/* Follows the cell that was clicked: rings it, and shows its tree and its blackboard as they change. */
#include "game.h"
#include "text.h"

#include <graft.h>
#include <math.h>

/* Try these. */
static const unsigned highlight = 0xffd166;
static const unsigned panel_color = 0x14040b;

enum {
    LEFT = 16,
    TOP = 46,
    WIDTH = 262,
    PADDING = 14,
    ROW = 21,
    INDENT = 14
};

struct cell *inspector_cell(void) {
    return cell_pool_get(&game.world.cells[game.selected_species], game.selected);
}

void inspector_select(struct cell *cell) {
    game.selected_species = cell ? cell->species : RED_CELL;
    game.selected = cell_pool_handle(&game.world.cells[game.selected_species], cell);
    if (cell && cell->board.doing)
        GRAFT_OPEN_FUNCTION(cell->board.doing);
}

/* One round of the animation turns the ring by one dash. */
static struct color paint_ring(float x, float y, float phase) {
    float r = length(x, y), dash = ease(-0.75f, -0.55f, sinf(6 * atan2f(y, x) - phase * TAU));
    return fade(rgb(highlight), dash * (ease(0.04f, 0.018f, fabsf(r - 0.86f)) + 0.22f * bell(0.86f, 0.07f, r)));
}

static struct color paint_bead(float x, float y, float phase) {
    (void)phase;
    return fade(rgb(highlight), ease(0.9f, 0.3f, length(x, y)));
}

static const struct sprite ring = {.width = 104, .height = 104, .poses = 32, .paint = paint_ring};
static const struct sprite bead = {.width = 6, .height = 6, .paint = paint_bead};

/* A ring and a label, and beads that lead to the cell's target. */
static void mark(const struct cell *cell) {
    float radius = game.world.kinds[cell->species]->radius + 10;
    const struct cell *target = cell_target(cell);
    float distance = target ? cell_distance(cell, target) : 0;
    for (int along = (int)radius + 6; along < distance - 10; along += 11)
        canvas_draw(game.canvas, &bead, 0, cell->x + (target->x - cell->x) * along / distance,
                    cell->y + (target->y - cell->y) * along / distance, 1, 0.9f);
    canvas_draw(game.canvas, &ring, game.frame / 50.0f, cell->x, cell->y, radius / 44, 1);
    hud_draw_label(cell_doing(cell), cell->x, cell->y - radius - 18, 1);
}

static int count_nodes(const struct node *node) {
    int count = 1;
    for (int row = 0; row < node->count; row++)
        count += count_nodes(&node->rows[row]);
    return count;
}

static const char *keyword(const struct node *node) {
    if (node->rows)
        return node->goes_on_after == SUCCESS ? "all" : "first";
    return node->test ? "if" : "do";
}

/* Lights the way to the behaviour that runs. Returns the y of the next row. */
static float draw_node(const struct node *node, behaviour *doing, float x, float y) {
    bool lit = node_find(node, doing) != NULL;
    if (lit && node->act)
        canvas_fill(game.canvas, LEFT + 6, y - 10, WIDTH - 12, ROW, fade(rgb(highlight), 0.34f));
    float name_x = text_draw(game.canvas, keyword(node), x, y, lit ? 0.6f : 0.3f) + 8;
    text_draw(game.canvas, node->name, name_x, y, lit ? 1 : 0.5f);

    float next = y + ROW;
    for (int row = 0; row < node->count; row++)
        next = draw_node(&node->rows[row], doing, x + INDENT, next);
    if (node->rows)
        canvas_fill(game.canvas, x + 5, y + 13, 1, next - y - ROW - 6, fade(rgb(highlight), lit ? 0.8f : 0.2f));
    return next;
}

static void draw_pair(const char *name, const char *value, float y) {
    text_draw(game.canvas, name, LEFT + PADDING, y, 0.5f);
    text_draw(game.canvas, value, LEFT + WIDTH - PADDING - text_width(value), y, 1);
}

static void draw_rule(float y) {
    canvas_fill(game.canvas, LEFT + PADDING, y, WIDTH - 2 * PADDING, 1, fade(rgb(highlight), 0.3f));
}

/* Such as "virus 3": its kind, and its slot in the pool. */
static const char *name_cell(const struct cell *cell, char name[static 32]) {
    if (!cell)
        return "none";
    snprintf(name, 32, "%s %u", game.world.kinds[cell->species]->name,
             cell_pool_handle(&game.world.cells[cell->species], cell).index);
    return name;
}

static void draw_panel(const struct cell *cell) {
    const struct node *tree = &game.world.kinds[cell->species]->tree;
    char text[32];
    canvas_fill(game.canvas, LEFT, TOP, WIDTH, (count_nodes(tree) + 3) * ROW + 42, fade(rgb(panel_color), 0.9f));
    text_draw(game.canvas, name_cell(cell, text), LEFT + PADDING, TOP + 20, 1);
    draw_rule(TOP + 36);
    float y = draw_node(tree, cell->board.doing, LEFT + PADDING, TOP + 53);
    draw_rule(y - 5);
    draw_pair("target", name_cell(cell_target(cell), text), y + 11);
    snprintf(text, sizeof text, "%.1f", cell->board.rest);
    draw_pair("rest", text, y + 11 + ROW);
}

void inspector_draw(void) {
    const struct cell *cell = inspector_cell();
    if (!cell)
        return;
    mark(cell);
    draw_panel(cell);
}
