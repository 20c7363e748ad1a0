/**
 * A game as it is cloned: it has never heard of Graft, and nothing is built. Its Makefile, like many, doesn't know which
 * files include which header. It generates one header.
 */

import { chmodSync } from "node:fs";
import { Reports } from "./reports";
import type { Sandbox } from "./sandbox";

const sources = {
    "game.h":
        "struct score { int points; char name[4]; };\nvoid frame(struct score *score);\nint level(void);\nint size(void);\n",
    "main.c": `#include "game.h"
#include <unistd.h>

int main(void) {
    struct score score = {.name = "Ada"};
    while (score.points >= 0) {
        frame(&score);
        usleep(100000);
    }
}
`,
    "frame.c": `#include "game.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void think(void) {
    int busy = 0;
    while (busy) {
    }
}

void frame(struct score *score) {
    think();
    FILE *file = fopen(REPORTS, "a");
    fprintf(file, "frame=%d pid=%d level=%d size=%d seed=%s\\n", ++score->points, getpid(), level(), size(), getenv("SEED"));
    fclose(file);
}
`,
    "level.c": `#include "game.h"
#include "levels.h"

int level(void) {
    return 1;
}
`,
    "size.c": '#include "game.h"\nint size(void) { return sizeof(struct score); }\n',
    "levels.txt": "#define CAVE 7\n",
};

export const buildFiles = {
    Makefile: `game: main.o frame.o level.o size.o
\t$(CC) -s $^ -o $@
level.o: levels.h
levels.h: levels.txt
\tcp $< $@
`,
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(game C)
configure_file(levels.txt levels.h COPYONLY)
add_executable(game main.c frame.c level.c size.c)
target_include_directories(game PRIVATE \${CMAKE_BINARY_DIR})
`,
    "meson.build": `project('game', 'c')
configure_file(input: 'levels.txt', output: 'levels.h', copy: true)
executable('game', 'main.c', 'frame.c', 'level.c', 'size.c')
`,
    "build.ninja": `rule cc
  command = cc -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule link
  command = cc -s $in -o $out
rule copy
  command = cp $in $out
build levels.h: copy levels.txt
${["main", "frame", "level", "size"].map((name) => `build ${name}.o: cc ${name}.c || levels.h`).join("\n")}
build game: link main.o frame.o level.o size.o
`,
    configure: `#!/bin/sh
cp levels.txt levels.h
printf 'game: main.o frame.o level.o size.o\\n\\t$(CC) $^ -o $@\\n' >Makefile
`,
    "configure.ac": `AC_INIT([game], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_CONFIG_FILES([Makefile levels.h:levels.txt])
AC_OUTPUT
`,
    "build.sh": "cp levels.txt levels.h\ncc *.c -o game\n",
};

export function writeClone(sandbox: Sandbox, folder: string, buildFile: keyof typeof buildFiles): Reports {
    const reports = new Reports(sandbox.path(`${folder}-reports`));
    for (const [name, text] of Object.entries({ ...sources, [buildFile]: buildFiles[buildFile] })) {
        sandbox.write(`${folder}/${name}`, text.replace("REPORTS", JSON.stringify(reports.file)));
    }
    if (buildFile === "configure") {
        chmodSync(sandbox.path(folder, buildFile), 0o755);
    } else if (buildFile === "configure.ac") {
        sandbox.write(`${folder}/Makefile.am`, "bin_PROGRAMS = game\ngame_SOURCES = main.c frame.c level.c size.c\n");
    }
    return reports;
}
