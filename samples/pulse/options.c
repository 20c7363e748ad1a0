/* The command line. Its options let the game be watched where there is no display. */
#include "game.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: pulse [OPTION]...\n"
    "  --report FILE      append a status line to FILE (- for standard output) four times a second\n"
    "  --screenshot FILE  save the screen as a BMP at the start, after each reload and at the end\n"
    "  --pause-at STEP    pause the world after this many steps; frames go on\n"
    "  --frames COUNT     end after this many frames\n"
    "With no display, set SDL_VIDEODRIVER=dummy.\n";

static bool parse_count(const char *text, int *count) {
    char *end = NULL;
    long value = strtol(text, &end, 10);
    *count = (int)value;
    return !*end && value > 0 && value <= INT_MAX;
}

static bool parse_option(struct options *options, const char *name, const char *value) {
    if (strcmp(name, "--pause-at") == 0)
        return parse_count(value, &options->pause_at);
    if (strcmp(name, "--frames") == 0)
        return parse_count(value, &options->frames);
    if (strcmp(name, "--report") == 0)
        options->report = value;
    else if (strcmp(name, "--screenshot") == 0)
        options->screenshot = value;
    else
        return false;
    return true;
}

bool options_parse(struct options *options, int argc, char **argv) {
    for (int i = 1; i < argc; i += 2) {
        if (i + 1 == argc || !parse_option(options, argv[i], argv[i + 1])) {
            fprintf(stderr, "pulse: %s is unknown, or its value is missing or wrong\n%s", argv[i], usage);
            return false;
        }
    }
    return true;
}
