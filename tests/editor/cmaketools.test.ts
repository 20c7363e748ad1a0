/** A user of CMake Tools sets a game up, and F5 follows what is selected there. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { buildFiles, writeClone } from "./support/clone";
import { Editor } from "./support/editor";
import type { Report, Reports } from "./support/reports";
import { required, Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

interface Stage {
    editor: Editor;
    reports: Reports;
    file: (name: string) => string;
}

const play = {
    type: "cppdbg",
    request: "launch",
    name: "Play",
    program: "${command:cmake.launchTargetPath}",
    cwd: "${command:cmake.getLaunchTargetDirectory}",
    environment: [{ name: "SEED", value: "42" }],
};

function installStandIn(sandbox: Sandbox): void {
    const folder = "home/extensions/ms-vscode.cmake-tools-1.0.0";
    sandbox.write(`${folder}/package.json`, {
        publisher: "ms-vscode",
        name: "cmake-tools",
        version: "1.0.0",
        engines: { vscode: "^1.90.0" },
        main: "main.js",
        contributes: {
            commands: [
                { command: "cmake.selectKit", title: "CMake: Select a Kit" },
                { command: "cmake.selectLaunchTarget", title: "CMake: Set Launch/Debug Target" },
            ],
        },
    });
    buildSync({
        entryPoints: [join(required("GRAFT_CHECKOUT"), "tests/editor/support/cmaketools.ts")],
        outfile: sandbox.path(folder, "main.js"),
        platform: "node",
        format: "cjs",
    });
}

/** The folder is opened through a link. */
async function openProject(sandbox: Sandbox): Promise<Stage> {
    const reports = writeClone(sandbox, "my game", "CMakeLists.txt");
    const demo = `add_executable(demo EXCLUDE_FROM_ALL main.c frame.c level.c size.c)
target_include_directories(demo PRIVATE \${CMAKE_BINARY_DIR})
`;
    sandbox.write("my game/CMakeLists.txt", buildFiles["CMakeLists.txt"] + demo);
    sandbox.write("my game/.vscode/launch.json", { configurations: [play] });
    sandbox.write("my game/.vscode/settings.json", { "graft.safePoint": "frame" });
    const kits = ["gcc", "clang"].map((C) => ({ name: `Kit with ${C}`, compilers: { C } }));
    sandbox.write("my game/.vscode/cmake-kits.json", kits);
    symlinkSync("my game", sandbox.path("link"));
    installStandIn(sandbox);
    const editor = await Editor.open(sandbox, sandbox.path("link"));
    return { editor, reports, file: (name) => sandbox.path("link", name) };
}

function programOf({ pid = "" }: Report): { path: string; isByClang: boolean } {
    return {
        path: readFileSync(`/proc/${pid}/cmdline`, "utf8").replace(/\0$/, ""),
        isByClang: readFileSync(`/proc/${pid}/exe`).includes("clang version"),
    };
}

async function setUp({ editor, file }: Stage): Promise<void> {
    await editor.command("Graft: Set Up This Workspace");
    await editor.choice(/^CMake Tools/).waitFor();
    await editor.screenshot("cmake-tools-build");
    await editor.choose(/^CMake Tools/);
    await editor.choose("Kit with clang");
    await editor.choose(/^game/);
    await editor.choice(/^Play/).waitFor();
    await editor.screenshot("cmake-tools-program");
    await editor.choose(/^Play/);
    await editor.notification("is ready to reload").waitFor();
    await editor.screenshot("cmake-tools-ready");
    assert.ok(!existsSync(file("build/game")));
}

async function editStopAndStart({ editor, reports, file }: Stage): Promise<void> {
    await editor.command("View: Close All Editors");
    await editor.goTo(file("main.c"), "int main");
    await editor.press("F5");
    await editor.status("Graft: ready").waitFor();
    await editor.edit(file("level.c"), "return 1", "return 2");
    await reports.next(({ level }) => level === "2");
    await editor.stopGame();
    await editor.status("Graft:").waitFor({ state: "detached" });

    execFileSync("cmake", ["--build", file("build")]);
    assert.ok(!readFileSync(file("build/game")).includes("libgraft"));
    await editor.press("F5");
    await editor.status("Graft: ready").waitFor();
    const report = await reports.next();
    assert.deepEqual([report.level, report.seed], ["2", "42"]);
    assert.deepEqual(programOf(report), { path: file("build-graft/game"), isByClang: true });
}

async function selectOthers({ editor, reports, file }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.command("CMake: Select a Kit");
    await editor.choose("Kit with gcc");
    await reports.until(() => /^CMAKE_C_COMPILER:.*gcc$[^]*_CACHEFILE_DIR/m.test(cacheText(file("build"))));
    await editor.command("CMake: Set Launch/Debug Target");
    await editor.choose(/^demo/);
    await editor.command("Graft: Rebuild and Restart");
    const report = await reports.next(({ pid }) => pid !== before.pid);
    assert.deepEqual(programOf(report), { path: file("build-graft/demo"), isByClang: false });
    await editor.status("Graft: ready").waitFor();
    await editor.edit(file("level.c"), "return 2", "return 3");
    await reports.next(({ level }) => level === "3");
}

function cacheText(folder: string): string {
    const cache = join(folder, "CMakeCache.txt");
    return existsSync(cache) ? readFileSync(cache, "utf8") : "";
}

async function failToRestart({ editor, reports, file }: Stage): Promise<void> {
    const { pid } = await reports.next();
    await editor.edit(file("level.c"), "return 3", "return oops");
    await editor.command("Graft: Rebuild and Restart");
    await editor.notification(/Not restarted.*level\.c:5/).waitFor();
    assert.equal((await reports.next()).pid, pid);
}

test("a game that CMake Tools builds", async (context) => {
    const stage = await openProject(new Sandbox(context));
    const step = steps(context, stage.editor);
    await step("Set Up builds the launch target with the kit, in a folder of its own", () => setUp(stage));
    await step("F5 runs the saved code, also after the user's own build", () => editStopAndStart(stage));
    await step("a restart follows another kit and launch target", () => selectOthers(stage));
    await step("a restart whose build fails leaves the game running", () => failToRestart(stage));
});
