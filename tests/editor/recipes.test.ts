/** The build commands that Set Up offers, each run for real. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { prepareTwin, readCache } from "../../extension/src/launch/cmakecache";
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
    ["build.ninja", "game"],
    ["configure", "game"],
    ["configure.ac", "game"],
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

/** The game is named by a variable and by the environment, so that its path tells whether both arrived. */
function writePresets(sandbox: Sandbox): string {
    writeClone(sandbox, "it's a clone", "CMakeLists.txt");
    const root = sandbox.path("it's a clone");
    const named = 'set_target_properties(game PROPERTIES OUTPUT_NAME "${FIRST}-$ENV{SECOND}")\n';
    sandbox.write("it's a clone/CMakeLists.txt", readFileSync(join(root, "CMakeLists.txt"), "utf8") + named);
    const base = { name: "base", hidden: true, generator: "Ninja", binaryDir: "${sourceDir}/out/${presetName}" };
    const onWindows = { type: "equals", lhs: "${hostSystemName}", rhs: "Windows" };
    sandbox.write("it's a clone/CMakePresets.json", {
        version: 3,
        configurePresets: [
            { ...base, cacheVariables: { FIRST: "one" }, environment: { SECOND: "two" } },
            { name: "windows", inherits: "base", condition: onWindows },
            { name: "my debug", displayName: 'The "usual" one', inherits: "base" },
            {
                name: "multi",
                inherits: "base",
                generator: "Ninja Multi-Config",
                cacheVariables: { CMAKE_RUNTIME_OUTPUT_DIRECTORY: "${sourceDir}/out/multi/bin" },
            },
        ],
    });
    return root;
}

test("the presets that fit this system are offered, and build in a folder of Graft's own", (context) => {
    const root = writePresets(new Sandbox(context));
    const recipes = findRecipes(root);
    assert.deepEqual(
        recipes.map(({ label }) => label),
        ["CMake, preset my debug", "CMake, preset multi", "CMake"],
    );
    build(root, recipes[0]?.command ?? "");
    execFileSync(graft, ["doctor", "build-my_debug-graft/one-two"], { cwd: root });
    assert.ok(!existsSync(join(root, "out")));
    assert.deepEqual(findRecipes(root), recipes);
});

test("a preset's twin has its environment, and keeps its programs out of the original folder", (context) => {
    const root = writePresets(new Sandbox(context));
    execFileSync("cmake", ["--preset", "multi"], { cwd: root });
    const original = join(root, "out/multi");
    const before = readdirSync(original, { recursive: true });
    const twin = prepareTwin(original, { preset: "multi", configuration: "RelWithDebInfo", target: "game" });
    const program = twin.translate(join(original, "bin/RelWithDebInfo/one-two"));
    assert.equal(program, join(root, "out/multi-graft/bin/RelWithDebInfo/one-two"));
    build(root, twin.command);
    const built = statSync(program).mtimeMs;
    build(root, fromScratch(twin.command));
    assert.ok(statSync(program).mtimeMs > built);
    execFileSync(graft, ["doctor", program], { cwd: root });
    assert.deepEqual(readdirSync(original, { recursive: true }), before);
});

test("a twin follows its original to another compiler and generator, and otherwise compiles nothing twice", (context) => {
    const sandbox = new Sandbox(context);
    writeClone(sandbox, "clone", "CMakeLists.txt");
    const cwd = sandbox.path("clone");
    const odd = 'a "b" \\ ${c};d ';
    const follow = (...options: string[]) => {
        rmSync(join(cwd, "build"), { recursive: true, force: true });
        execFileSync("cmake", ["-B", "build", `-DODD:STRING='${odd}'`, ...options], { cwd, stdio: "pipe" });
        build(cwd, prepareTwin(join(cwd, "build")).command);
        return statSync(join(cwd, "build-graft/game")).mtimeMs;
    };
    const isByClang = () => readFileSync(join(cwd, "build-graft/game")).includes("clang version");
    assert.equal(follow("-DCMAKE_C_COMPILER=gcc"), follow("-DCMAKE_C_COMPILER=gcc", "-DUNUSED=1"));
    assert.ok(!isByClang());
    assert.equal(readCache(join(cwd, "build-graft")).get("ODD")?.value, odd);
    follow("-DCMAKE_C_COMPILER=clang", "-GNinja");
    assert.ok(isByClang());
    execFileSync(graft, ["doctor", "build-graft/game"], { cwd });
});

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
