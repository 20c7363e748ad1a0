/** The build commands that Set Up offers, each run for real. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { findRecipes, fromScratch, type WrittenTask } from "../../extension/src/launch/recipes";
import { writeClone } from "./support/clone";
import { required, Sandbox } from "./support/sandbox";

const graft = join(dirname(required("GRAFT_VSIX")), "bin/graft");

function build(cwd: string, command: string): void {
    execFileSync(graft, ["build", "--", "/bin/sh", "-c", command], { cwd, stdio: "pipe" });
}

const cases = [
    ["Makefile", "it's $(here)/game"],
    ["CMakeLists.txt", "build-graft/game"],
    ["meson.build", "build-graft/game"],
    ["build.sh", "game"],
] as const;

for (const [buildFile, program] of cases) {
    test(`a clone with a ${buildFile} is built, built again, and built from scratch`, (context) => {
        const sandbox = new Sandbox(context);
        writeClone(sandbox, "clone", buildFile);
        const root = sandbox.path("clone");
        if (buildFile === "Makefile") {
            execFileSync("sh", ["-c", 'mkdir "$0" && mv *.* Makefile "$0"', dirname(program)], { cwd: root });
        }
        const [{ command } = { command: "" }, ...others] = findRecipes(root);
        assert.deepEqual(others, []);
        build(root, command);
        build(root, command);
        const before = statSync(join(root, program)).mtimeMs;
        build(root, fromScratch(command));
        assert.ok(statSync(join(root, program)).mtimeMs > before);
        execFileSync(graft, ["doctor", program], { cwd: root });
        assert.equal(findRecipes(root).length, 1);
    });
}

test("a configured folder is offered, and its generated Makefile is not", (context) => {
    const sandbox = new Sandbox(context);
    for (const name of ["src/CMakeLists.txt", "my build/CMakeCache.txt", "my build/Makefile", "build/game"]) {
        sandbox.write(name, "");
    }
    const recipes = findRecipes(sandbox.root);
    assert.deepEqual(
        recipes.map(({ label }) => label),
        ["CMake in src", "CMake, as configured in my build"],
    );
    assert.match(fromScratch(recipes[1]?.command ?? ""), /^cmake --build 'my build' --clean-first --parallel/);
});

test("a build task is offered if it is one plain command", (context) => {
    const { root } = new Sandbox(context);
    const task = { label: "t", type: "shell", group: "build", command: "cc *.c" };
    const commands = (more: WrittenTask) => findRecipes(root, [{ ...task, ...more }]).map(({ command }) => command);
    assert.deepEqual(commands({ args: ["-o", "${workspaceFolder}/a b"] }), ["cc *.c -o './a b'"]);
    assert.deepEqual(commands({ type: "process", command: "cc", args: ["$X"] }), ["cc '$X'"]);
    for (const more of [{ args: ["${file}"] }, { dependsOn: "x" }, { options: { cwd: "x" } }, { group: "test" }]) {
        assert.deepEqual(commands(more), []);
    }
});
