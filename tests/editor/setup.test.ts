/** From a clone to a game that reloads, with Set Up and F5; and every start after that runs the saved code. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { type buildFiles, writeClone } from "./support/clone";
import { Editor } from "./support/editor";
import type { Reports } from "./support/reports";
import { Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

interface Stage {
    sandbox: Sandbox;
    editor: Editor;
    reports: Reports;
    file: (name: string) => string;
}

const folder = "my game";

/** The folder is opened through a link. */
async function openClone(
    sandbox: Sandbox,
    buildFile: keyof typeof buildFiles,
    prepare?: (run: (line: string) => void) => void,
): Promise<Stage> {
    const reports = writeClone(sandbox, folder, buildFile);
    sandbox.write(`${folder}/.vscode/launch.json`, { configurations: [] });
    prepare?.((line) => execFileSync("sh", ["-c", line], { cwd: sandbox.path(folder) }));
    symlinkSync(folder, sandbox.path("link"));
    const editor = await Editor.open(sandbox, sandbox.path("link"));
    return { sandbox, editor, reports, file: (name) => sandbox.path("link", name) };
}

async function clear(editor: Editor): Promise<void> {
    await editor.command("Notifications: Clear All Notifications");
}

async function showConsole(editor: Editor): Promise<void> {
    await editor.command("Debug Console: Focus on Debug Console View");
    await editor.page.locator(".repl-input-wrapper .monaco-editor.focused").waitFor();
}

async function setUp({ editor }: Stage, build: RegExp, program: RegExp): Promise<void> {
    await editor.command("Graft: Set Up This Workspace");
    await editor.choice(build).waitFor();
    await editor.screenshot("setup-build");
    await editor.choose(build);
    await editor.page.locator('.quick-input-box input[placeholder="Which is your game?"]').waitFor();
    await editor.choose(program);
    await editor.notification("is ready to reload").waitFor();
    await editor.screenshot("setup-ready");
}

async function start({ editor, reports, file }: Stage, level: string): Promise<void> {
    await editor.command("View: Close All Editors");
    await editor.goTo(file("main.c"), "int main");
    await editor.press("F5");
    await editor.status("Graft: ready").waitFor();
    assert.equal((await reports.next()).level, level);
}

async function stop({ editor }: Stage): Promise<void> {
    await editor.stopGame();
    await editor.status("Graft:").waitFor({ state: "detached" });
}

async function editStopAndStart(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    await start(stage, "1");
    await editor.edit(file("level.c"), "return 1", "return 2");
    await reports.next(({ level }) => level === "2");
    await stop(stage);
    await start(stage, "2");
}

async function chooseSafePoint({ editor, file }: Stage): Promise<void> {
    await editor.pressButton("has no safe point", "Choose a Safe Point");
    await editor.page.locator(".quick-input-box input:focus").fill("frame");
    await editor.press("Enter");
    await editor.notification("is ready to reload.").waitFor();
    assert.match(readFileSync(file(".vscode/launch.json"), "utf8"), /"safePoint": "frame"/);
    await clear(editor);
}

async function generate({ editor, reports, file }: Stage): Promise<void> {
    const { pid } = await reports.next();
    await editor.edit(file("levels.txt"), "CAVE 7", "LAKE 3");
    await editor.edit(file("level.c"), "return 2", "return LAKE");
    await editor.pressButton("that the build generates", "Build and Reload");
    assert.equal((await reports.next(({ level }) => level === "3")).pid, pid);
    await editor.expectProblems(0);
}

async function refuseRepeatedly({ editor, reports, file }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.edit(file("game.h"), "char name[4];", "char *name;");
    await editor.notification("Not reloaded").waitFor();
    await editor.edit(file("game.h"), "char *name;", "char name[4];");
    await editor.notification("No restart is needed: the edit is taken back.").waitFor();
    await editor.command("Notifications: Show Notifications");
    await editor.screenshot("refusal-over");
    await editor.click(
        editor.page.locator(".notifications-center").getByRole("button", { name: "Restart", exact: true }),
    );
    await editor.notification("no longer needs a restart").getByRole("button", { name: "Restart Anyway" }).waitFor();
    assert.equal((await reports.next()).pid, before.pid);
    await clear(editor);

    await editor.edit(file("game.h"), "char name[4];", "char *name;");
    await editor.notification("Not reloaded").waitFor();
    await editor.edit(file("game.h"), "char *name;", "char name[8];");
    await editor.notification("No restart is needed: the saved code runs.").waitFor();
    await clear(editor);

    await editor.edit(file("game.h"), "char name[8];", "char *name;");
    await editor.pressButton("Not reloaded", "Restart");
    assert.equal((await reports.next(({ pid }) => pid !== before.pid)).size, "16");
    await editor.status("Graft: ready").waitFor();
    await editor.expectProblems(0);
}

async function failToRestart({ editor, reports, file }: Stage): Promise<void> {
    const { pid } = await reports.next();
    await editor.edit(file("level.c"), "return LAKE", "return oops");
    await editor.status("failed").waitFor();
    await editor.command("Graft: Rebuild and Restart");
    await editor.notification(/Not restarted.*level\.c:5/).waitFor();
    await editor.status("build failed").waitFor();
    assert.equal((await reports.next()).pid, pid);
    await clear(editor);
}

async function failToStart(stage: Stage): Promise<void> {
    const { editor, file } = stage;
    await stop(stage);
    await editor.expectProblems(0);
    await editor.press("F5");
    await editor.pressButton("did not start", "Show Problems");
    await editor.status("Graft:").waitFor({ state: "detached" });
    await editor.click(editor.problem("oops"));
    await editor.expectCursor(file("level.c"), "return oops");
    await editor.screenshot("launch-failed");
    await editor.edit(file("level.c"), "return oops", "return 4");
    await editor.expectProblems(0);
    await start(stage, "4");
}

async function restartFromToolbar({ editor, reports, file }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.edit(file("level.c"), "return 4", "return 5");
    await reports.next(({ level }) => level === "5");
    await editor.debugButton(/^Restart/);
    assert.equal((await reports.next(({ pid }) => pid !== before.pid)).level, "5");
    await editor.status("Graft: ready").waitFor();
}

async function breakAfterExpression({ editor, reports, file }: Stage): Promise<void> {
    await showConsole(editor);
    await editor.clearConsole();
    await editor.evaluate("level() * 111");
    await editor.consoleLine("555").waitFor();
    await editor.edit(file("level.c"), "return 5", "return 6");
    const before = await reports.next(({ level }) => level === "6");
    await editor.goTo(file("level.c"), "return 6");
    await editor.press("F9");
    await editor.stoppedLine.waitFor();

    await editor.command("Graft: Rebuild and Restart");
    await editor.status("Graft: ready").waitFor();
    await editor.stoppedLine.waitFor();
    await editor.command("Remove All Breakpoints");
    await editor.resume();
    await reports.next(({ pid }) => pid !== before.pid);
}

/** Edits level.c, whose breakpoint must then hit. */
async function editAndBreak({ editor, reports, file }: Stage, before: string, after: string): Promise<void> {
    await editor.edit(file("level.c"), `return ${before}`, `return ${after}`);
    await reports.next(({ level }) => level === after);
    await editor.goTo(file("level.c"), `return ${after}`);
    await editor.press("F9");
    await editor.stoppedLine.waitFor();
    await editor.command("Remove All Breakpoints");
    await editor.resume();
    await reports.next();
}

async function breakAfterRunNow(stage: Stage): Promise<void> {
    const { editor, file } = stage;
    await editor.goTo(file("level.c"), "int level");
    await editor.click(editor.lens("Run Now"));
    await editor.consoleLine("level() ran in").waitFor();
    await editAndBreak(stage, "6", "16");
}

async function breakAfterSnippet(stage: Stage): Promise<void> {
    const { sandbox, editor, file } = stage;
    sandbox.write(`${folder}/try.snippet.c`, "void snippet(void *context) { level(); (void)LAKE; }\n");
    await editor.goTo(file("try.snippet.c"), "level");
    await editor.click(editor.lens("Scope: global"));
    await editor.choose(/^level\.c/);
    await editor.lens("Scope: level.c").waitFor();
    await editor.click(editor.lens("Run Snippet"));
    await editor.consoleLine("try.snippet.c ran in").waitFor();
    await editAndBreak(stage, "16", "6");
}

async function abandonWithFix({ editor, reports, file }: Stage): Promise<void> {
    await editor.edit(file("frame.c"), "busy = 0", "busy = 1");
    await editor.status("reloaded").waitFor();
    await editor.debugButton("Pause");
    await editor.stoppedLine.waitFor();
    await editor.edit(file("frame.c"), "busy = 1", "busy = 2 - 2");
    await editor.status("queued").waitFor();
    await editor.debugButton("Abandon This Call");
    await editor.notification("the edit that was waiting goes in now").waitFor();
    await editor.status("reloaded").waitFor();
    await reports.next();
    await clear(editor);
}

async function renameAndDelete({ editor, reports, file }: Stage): Promise<void> {
    await editor.command("View: Close All Editors");
    await editor.click(editor.sidebarRow(/^level\.c/));
    await editor.page.locator(".tab", { hasText: "level.c" }).waitFor();
    await editor.press("F2");
    await editor.page.locator(".explorer-item .monaco-inputbox input").fill("stage.c");
    await editor.press("Enter");
    await editor.page.locator(".tab", { hasText: "stage.c" }).waitFor();
    await editor.page.locator(".explorer-item .monaco-inputbox").waitFor({ state: "detached" });
    // The explorer takes the focus as its last step, which would close the palette.
    await editor.page.locator(".explorer-folders-view .monaco-list:focus").waitFor();
    await editor.edit(file("stage.c"), "return 6", "return 7");
    await reports.next(({ level }) => level === "7");

    await editor.click(editor.sidebarRow(/^size\.c/));
    await editor.page.locator(".tab", { hasText: "size.c" }).waitFor();
    await editor.press("Shift+Delete");
    await editor.click(editor.page.locator(".monaco-dialog-box").getByRole("button", { name: "Delete" }));
    await editor.sidebarRow(/^size\.c/).waitFor({ state: "detached" });
    await editor.page.locator(".tab", { hasText: "size.c" }).waitFor({ state: "detached" });
    await editor.click(editor.page.locator(".editor-instance .view-line", { hasText: "return 7" }));
    await editor.edit(file("stage.c"), "return 7", "return 8");
    assert.equal((await reports.next(({ level }) => level === "8")).size, "16");
}

test("a Make game that was built without Graft", async (context) => {
    const stage = await openClone(new Sandbox(context), "Makefile", (run) => run("make"));
    const step = steps(context, stage.editor);
    await step("Set Up builds it again, with the flags", () => setUp(stage, /^Make/, /^game/));
    await step("a finding's button mends it", () => chooseSafePoint(stage));
    await step("after an edit, Stop and F5 run the saved code", () => editStopAndStart(stage));
    await step("a stale generated header brings Build and Reload", () => generate(stage));
    await step("a refusal is told each time, as is its end, and Restart runs it", () => refuseRepeatedly(stage));
    await step("a restart whose build fails leaves the game running", () => failToRestart(stage));
    await step("a launch whose build fails leaves its errors in Problems", () => failToStart(stage));
    await step("VS Code's own Restart builds too", () => restartFromToolbar(stage));
    await step("a breakpoint hits after an expression, and after a restart", () => breakAfterExpression(stage));
    await step("a breakpoint hits after Run Now", () => breakAfterRunNow(stage));
    await step("a breakpoint hits after a snippet in its file's scope", () => breakAfterSnippet(stage));
    await step("Abandon This Call tells of the fix that was waiting", () => abandonWithFix(stage));
    await step("sources are renamed and deleted in the explorer", () => renameAndDelete(stage));
});

async function restartUnticked({ editor, reports }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.showSidebar();
    await editor.tick(/^game/, false);
    await editor.command("Graft: Rebuild and Restart");
    await reports.next(({ pid }) => pid !== before.pid);
    await editor.status("Graft: ready").waitFor();
    await editor.tick(/^game/, true);
}

test("an unbuilt CMake game with another debugger's configuration", async (context) => {
    const sandbox = new Sandbox(context);
    const program = "${workspaceFolder}/build/game";
    const play = { type: "lldb", request: "launch", name: "Play", program, args: "-n 'a b'", envFile: "game.env" };
    const stage = await openClone(sandbox, "CMakeLists.txt", () => {
        sandbox.write(`${folder}/.vscode/launch.json`, { configurations: [play] });
        sandbox.write(`${folder}/game.env`, "SEED=42\n");
    });
    const step = steps(context, stage.editor);
    await step("Set Up builds it in a folder of its own", async () => {
        await setUp(stage, /^CMake/, /^Play/);
        const written = JSON.parse(readFileSync(stage.file(".vscode/launch.json"), "utf8")) as { configurations: [] };
        assert.deepEqual(written.configurations.slice(1), [play]);
        assert.ok(!existsSync(stage.file("build")));
    });
    await step("F5 starts the new configuration, and runs the saved code", () => editStopAndStart(stage));
    await step("a restart keeps a module unticked", () => restartUnticked(stage));
    await step("the game has the old one's arguments and environment", async () => {
        const { pid = "", seed } = await stage.reports.next();
        assert.equal(seed, "42");
        assert.match(readFileSync(`/proc/${pid}/cmdline`, "utf8"), /build-graft\/game\0-n\0a b\0$/);
    });
});

async function startStale(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    await start(stage, "1");
    await editor.edit(file("level.c"), "return 1", "return 2");
    await reports.next(({ level }) => level === "2");
    await editor.command("Graft: Rebuild and Restart");
    await editor.pressButton(/no build step.*level\.c/, "Restart Anyway");
    await editor.status("older than the saved code").waitFor();
    await editor.notification("level.c").getByRole("button", { name: "Add a Build Step" }).waitFor();
    await editor.screenshot("stale");
    await editor.expectProblems(0, 1);
    await editor.pressButton("level.c", "Reload Now");
    await reports.next(({ level }) => level === "2");
    await editor.expectProblems(0, 0);
}

async function askOfNewerHeader(stage: Stage): Promise<void> {
    const { editor, file } = stage;
    await stop(stage);
    await editor.edit(file("game.h"), "char name[4];", "char *name;");
    const shown = await editor.recordStatus();
    await editor.press("F5");
    await editor.status("older than the saved code").waitFor();
    assert.doesNotMatch(await shown(), /ready/);
    await editor.notification("is newer than the running game").first().waitFor();
    await clear(editor);
    await showConsole(editor);
    await editor.evaluate("size() + sizeof(struct score)");
    await editor.consoleLine("game.h, whose edit has not gone in").waitFor();

    const snippet = '#include "game.h"\nvoid snippet(void *context) { frame(&(struct score){.name = "Bo"}); }\n';
    stage.sandbox.write(`${folder}/try.snippet.c`, snippet);
    await editor.goTo(file("try.snippet.c"), "frame");
    await editor.click(editor.lens("Run Snippet"));
    await editor.notification(/try\.snippet\.c did not run.*game\.h/).waitFor();
    await clear(editor);
}

async function addBuildStep({ editor, reports }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.command("Graft: Rebuild and Restart");
    await editor.pressButton("no build step", "Add a Build Step");
    await editor.choose(/^Meson, as configured in out/);
    await editor.pressButton("is ready to reload", "Restart");
    assert.equal((await reports.next(({ pid }) => pid !== before.pid)).level, "2");
    await editor.status("Graft: ready").waitFor();
}

async function setUpTwin(stage: Stage): Promise<void> {
    await stop(stage);
    await clear(stage.editor);
    await setUp(stage, /^Meson\s*meson setup/, /^game/);
    await start(stage, "2");
    const { pid = "" } = await stage.reports.next();
    assert.match(readFileSync(`/proc/${pid}/cmdline`, "utf8"), /build-graft\/game\0$/);
}

test("a Meson game whose configuration has no build step", async (context) => {
    const sandbox = new Sandbox(context);
    const program = "${workspaceFolder}/out/game";
    const stage = await openClone(sandbox, "meson.build", (run) => {
        // Without Ninja's list of headers, Graft learns only after the start which of them are newer.
        run('CFLAGS=$("${GRAFT_VSIX%/*}/bin/graft" flags) meson setup out && ninja -C out && rm out/.ninja_deps');
        sandbox.write(`${folder}/.vscode/launch.json`, {
            configurations: [{ type: "graft", request: "launch", name: "Graft: game", program, safePoint: "frame" }],
        });
    });
    const step = steps(context, stage.editor);
    await step("it starts, and old code is never called ready", () => startStale(stage));
    await step("the console and snippets refuse a header that is newer than the game", () => askOfNewerHeader(stage));
    await step("Restart offers a build step", () => addBuildStep(stage));
    await step("Set Up adds a program of the same name beside it", () => setUpTwin(stage));
});

test("a game with a script and no launch.json", async (context) => {
    const stage = await openClone(new Sandbox(context), "build.sh");
    const { editor, file } = stage;
    const step = steps(context, editor);
    await step("F5 begins Set Up, and a failed build can be tried again", async () => {
        // It was there only to activate the extension before a source is open.
        rmSync(file(".vscode"), { recursive: true });
        await editor.sidebarRow(/^\.vscode/).waitFor({ state: "detached" });
        await editor.edit(file("level.c"), "return 1", "return one");
        await editor.press("F5");
        await editor.choose(/^The script build\.sh/);
        await editor.notification("The build failed").waitFor();
        await editor.edit(file("level.c"), "return one", "return 1");
        await editor.pressButton("The build failed", "Set Up Again");
        await editor.choose(/^The script build\.sh/);
        await editor.choose(/^game/);
        await editor.notification("is ready to reload").waitFor();
    });
    await step("after an edit, Stop and F5 run the saved code", () => editStopAndStart(stage));
});
