/**
 * A small game that was not written for this extension: a build script, no compile database and no launch
 * configuration for Graft. It reports its frame, its process and a few values that the tests edit.
 */

import { chmodSync } from "node:fs";
import { Reports } from "./reports";
import type { Sandbox } from "./sandbox";

export const partCount = 5;

const parts = Array.from({ length: partCount }, (_, index) => `part${index}`);

const sources = {
    "game.h": `struct score { int points; char player[8]; };
void frame(struct score *score);
int level(void);
extern int tune;
${parts.map((part) => `int ${part}(void);`).join("\n")}
`,
    "main.c": `#include "game.h"
#include <graft.h>
#include <stdio.h>
#include <unistd.h>

int tune = 1;

static void load_tune(const char *path, void *user) {
    FILE *file = fopen(path, "r");
    if (fscanf(file, "# Tuning tune %d", &tune) != 1)
        graft_asset_error(path, 2, "The tune is not a number.");
    fclose(file);
}

int main(void) {
    struct score score = {.player = "Ada"};
    graft_watch("tune.txt", load_tune, NULL);
    while (score.points >= 0) {
        graft_poll();
        frame(&score);
        usleep(100000);
    }
}
`,
    "frame.c": `#include "game.h"
#include <stdio.h>
#include <unistd.h>

#ifdef __OPTIMIZE__
#define OPTIMIZED 1
#else
#define OPTIMIZED 0
#endif

void think(void) {
    int busy = 0;
    while (busy) {
    }
}

void frame(struct score *score) {
    think();
    FILE *file = fopen(REPORTS, "a");
    fprintf(file, "frame=%d pid=%d word=%s level=%d parts=%d optimized=%d terminal=%d tune=%d\\n", ++score->points, getpid(),
            "one", level(), ${parts.map((part) => `${part}()`).join(" + ")}, OPTIMIZED, isatty(0), tune);
    fclose(file);
}
`,
    "tune.txt": "# Tuning\ntune 1\n",
    "level.c": "int level(void) { return 1; }\n",
    ...Object.fromEntries(parts.map((part) => [`${part}.c`, `int ${part}(void) { return 0; }\n`])),
};

/** Writes the game into a folder of the sandbox. `./build FLAGS` builds it, with the graft in PATH. */
export function writeGame(sandbox: Sandbox, folder: string, program = "game"): Reports {
    // Outside the workspace, or the editor would hear of every frame.
    const reports = `${program}-reports`;
    for (const [name, text] of Object.entries(sources)) {
        sandbox.write(`${folder}/${name}`, text.replace("REPORTS", `"../${reports}"`));
    }
    sandbox.write(
        `${folder}/build`,
        `#!/bin/sh\ncc $(graft flags) "$@" *.c -o ${program} $(graft flags --libs) && echo build succeeded\n`,
    );
    chmodSync(sandbox.path(folder, "build"), 0o755);
    return new Reports(sandbox.path(reports));
}

export function buildTask(...flags: string[]): object {
    const group = { kind: "build", isDefault: true };
    const task = { label: "build", type: "process", command: "./build", args: flags, group, problemMatcher: [] };
    return { version: "2.0.0", tasks: [{ ...task, presentation: { showReuseMessage: false } }] };
}
