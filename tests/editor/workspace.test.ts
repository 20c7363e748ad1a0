/** Bringing someone's own game to Graft, in a folder with an awkward name behind a link, and the settings on the way. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "./support/editor";
import { buildTask, partCount, writeGame } from "./support/game";
import type { Reports } from "./support/reports";
import { Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

interface Stage {
    sandbox: Sandbox;
    editor: Editor;
    reports: Reports;
    /** The editor's path for one of the game's files. */
    file: (name: string) => string;
}

const folder = "mon café";
const gdbLaunch = `{
    "configurations": [
        // Keep me.
        { "type": "cppdbg", "request": "launch", "name": "Play", "program": "\${workspaceFolder}/game" }
    ]
}
`;

/** Returns the window's title under these settings, by which one can tell that they are in force. */
function writeSettings(sandbox: Sandbox, settings: Record<string, string | boolean>): string {
    const title = `with ${Object.values(settings).join(" ")}.`;
    sandbox.write(`${folder}/.vscode/settings.json`, {
        "window.title": title,
        "graft.compiler": "cc",
        "graft.flags": ["-g", `-I${sandbox.path("home/.local/share/graft/vscode/include")}`],
        ...settings,
    });
    return title;
}

async function openGame(sandbox: Sandbox): Promise<Stage> {
    const reports = writeGame(sandbox, folder);
    sandbox.write(`${folder}/.vscode/launch.json`, gdbLaunch);
    sandbox.write(`${folder}/.vscode/tasks.json`, buildTask());
    writeSettings(sandbox, { "graft.lldbDapPath": "${workspaceFolder}/no-lldb-dap" });
    execFileSync("sh", ["-c", 'cc -g -I"$GRAFT_CHECKOUT/runtime/include" -DGRAFT_DISABLED *.c -o game'], {
        cwd: sandbox.path(folder),
    });
    symlinkSync(folder, sandbox.path("link"));
    const editor = await Editor.open(sandbox, sandbox.path("link"));
    return { sandbox, editor, reports, file: (name) => sandbox.path("link", name) };
}

async function changeSettings({ sandbox, editor }: Stage, settings: Record<string, string | boolean>): Promise<void> {
    await editor.page.waitForFunction((title) => document.title === title, writeSettings(sandbox, settings));
}

async function setUp(stage: Stage): Promise<void> {
    const { editor, file } = stage;
    await editor.command("Graft: Set Up This Workspace");
    await editor.choose("Don't build it");
    await editor.choose("from the cppdbg configuration");
    await editor
        .notification(/graft\.lldbDapPath names .*no-lldb-dap/)
        .getByText("Open Settings")
        .waitFor();
    assert.match(readFileSync(file(".vscode/launch.json"), "utf8"), /"Graft: Play"[^]*Keep me[^]*"cppdbg"/);

    // Its problems with a debugger that is not installed would be counted later.
    await editor.command("View: Close All Editors");
    await changeSettings(stage, { "graft.lldbDapPath": "" });
    await editor.command("Graft: Check This Build");
    await editor.notification("can't reload yet").getByRole("button", { name: "Add a Build Step" }).waitFor();
    await editor.pressButton(/can't reload yet.*graft build/, "Show All");
    await editor.screenshot("doctor");
}

async function start({ editor, reports }: Stage): Promise<void> {
    await editor.build();
    await editor.command("Graft: Check This Build");
    await editor.pressButton(/can reload.*no build step/, "Start");
    await editor.status("Graft: ready").waitFor();
    await reports.next();
}

async function saveAll({ editor, reports, file }: Stage): Promise<void> {
    await editor.type(file("frame.c"), '"one"', '"two"');
    await editor.type(file("level.c"), "return 1", "return 2");
    await editor.type(file("tune.txt"), "tune 1", "tune 2");
    await editor.command("File: Save All");
    await editor.saved();
    await reports.next(({ word }) => word === "two");
    assert.ok(reports.all.every(({ word, level, tune }) => (word === "two") === (level === "2") && level === tune));
    await editor.showSidebar();
    await editor.sidebarRow(/^game\s*live · gen 1 /).waitFor();
}

async function spoilAsset({ editor, reports, file }: Stage): Promise<void> {
    await editor.edit(file("tune.txt"), "tune 2", "tune two");
    await editor.goTo(file("main.c"), "int main");
    await editor.click(editor.status("1 asset error"));
    await editor.click(editor.problem("The tune is not a number."));
    await editor.expectCursor(file("tune.txt"), "tune two");
    await editor.screenshot("asset");
    await editor.edit(file("tune.txt"), "tune two", "tune 3");
    await reports.next(({ tune }) => tune === "3");
    await editor.status("reloaded 1 asset").waitFor();
    await editor.expectProblems(0);
}

async function failBehindLink({ editor, file }: Stage): Promise<void> {
    await editor.edit(file("level.c"), "return 2", "return two");
    await editor.page.locator(".editor-instance .squiggly-error").waitFor();
    await editor.edit(file("level.c"), "return two", "return 2");
    await editor.status("unchanged").waitFor();
    await editor.expectProblems(0);
}

/** Waits for a save, which the game must not have taken twenty frames later. */
async function expectHeld({ editor, reports }: Stage, level: string): Promise<void> {
    await editor.saved();
    const { frame } = await reports.next();
    assert.equal((await reports.next((report) => Number(report.frame) > Number(frame) + 20)).level, level);
}

async function triggers(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    await changeSettings(stage, { "graft.trigger": "manual" });
    await editor.edit(file("level.c"), "return 2", "return 3");
    await expectHeld(stage, "2");
    await editor.press("Control+Alt+r");
    await reports.next(({ level }) => level === "3");

    await changeSettings(stage, { "files.autoSave": "onFocusChange" });
    await editor.type(file("level.c"), "return 3", "return 4");
    await editor.goTo(file("main.c"), "int main");
    await expectHeld(stage, "3");
    await editor.goTo(file("level.c"), "return 4");
    await editor.press("Control+s");
    await reports.next(({ level }) => level === "4");

    await changeSettings(stage, { "files.autoSave": "onFocusChange", "graft.trigger": "autoSave" });
    await editor.type(file("level.c"), "return 4", "return 5");
    await editor.goTo(file("main.c"), "int main");
    await editor.saved();
    await reports.next(({ level }) => level === "5");
    await changeSettings(stage, { "graft.trigger": "save" });
}

async function turnDraftsOff(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    const draftCount = () => editor.graftStatus(file(".")).drafts.length;
    await editor.type(file("level.c"), "return 5", "return 6");
    await reports.until(() => draftCount() === 1);
    await changeSettings(stage, { "graft.drafts": false });
    await reports.until(() => draftCount() === 0);
    await editor.revert();
}

async function changeOnDisk({ sandbox, editor, reports }: Stage): Promise<void> {
    for (let part = 0; part < partCount; part++) {
        sandbox.write(`${folder}/part${part}.c`, `int part${part}(void) { return 1; }\n`);
    }
    await editor.pressButton(`${partCount} source files of Graft: Play changed on disk`, "Reload");
    await reports.next(({ parts }) => parts === String(partCount));
}

async function abandon({ editor, reports, file }: Stage): Promise<void> {
    await editor.edit(file("frame.c"), "busy = 0", "busy = 1");
    await editor.sidebarRow(/^game\s*live · gen 6 /).waitFor();
    await editor.debugButton("Pause");
    await editor.stoppedLine.waitFor();
    await editor.debugButton("Abandon This Call");
    await editor.sidebarRow(/^think/).waitFor();
    await reports.next();
    await editor.screenshot("abandoned");
    await editor.edit(file("frame.c"), "busy = 1", "busy = 2 - 2");
    await editor.sidebarRow(/^think/).waitFor({ state: "detached" });
}

async function growLocal({ editor, reports, file }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.edit(file("game.h"), "int points;", "long lives; int points;");
    await editor.notification(/score .*added lives/).waitFor();
    assert.ok(Number((await reports.next()).frame) > Number(before.frame), "the points count the frames");
    await editor.command("Notifications: Clear All Notifications");
}

async function refuse({ editor, reports, file }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.edit(file("game.h"), "char player[8];", "char *player;");
    await editor.status("refused").waitFor();
    await editor.notification("Not reloaded").getByRole("button", { name: "Restart" }).waitFor();
    await editor.screenshot("refused");
    await editor.command("Notifications: Clear All Notifications");

    // The failure tells the second refusal from the first.
    await editor.edit(file("game.h"), "int level(void);", "int level(oops;");
    await editor.status("failed").waitFor();
    await editor.edit(file("game.h"), "int level(oops;", "int level(void);");
    await editor.status("refused").waitFor();
    await editor.goTo(file("game.h"), "player");
    await editor.page
        .locator(".editor-instance .lightBulbWidget, .editor-instance [class*=lightbulb]")
        .first()
        .waitFor();
    assert.equal(await editor.notification("Not reloaded").count(), 0);
    await editor.press("Control+.");
    await editor.page.locator(".action-widget .monaco-list-row", { hasText: "Restart Graft: Play" }).waitFor();
    await editor.press("Enter");
    await reports.next(({ pid, level }) => pid !== before.pid && level === "5");
    await editor.expectProblems(0);
    await editor.stopGame();
    await editor.status("Graft:").waitFor({ state: "detached" });
}

async function lackLibclang(stage: Stage): Promise<void> {
    const { sandbox, editor } = stage;
    const graft = sandbox.path("home/.local/share/graft/vscode/bin/graft");
    sandbox.write("bare-graft", `#!/bin/sh\nGRAFT_LIBCLANG=absent.so exec '${graft}' "$@"\n`);
    chmodSync(sandbox.path("bare-graft"), 0o755);
    await changeSettings(stage, { "graft.path": sandbox.path("bare-graft") });
    await editor.command("Graft: Check This Build");
    await editor.pressButton("Some edits will be refused", "Install…");
    await editor.page.locator(".xterm-rows", { hasText: /sudo (apt|dnf) install/ }).waitFor();
    await editor.pressButton("can reload, with", "Start");
    await editor.notification(/refuse some edits.*sudo apt install libclang1-19/).waitFor();
    await editor.status("Graft: ready").waitFor();
    await editor.stopGame();
}

test("someone's own game in VS Code", async (context) => {
    const stage = await openGame(new Sandbox(context));
    const step = steps(context, stage.editor);
    await step("Set Up converts a launch configuration, and says what else is needed", () => setUp(stage));
    await step("the build task finds the extension's graft, and the game starts", () => start(stage));
    await step("Save All is one reload, with its asset", () => saveAll(stage));
    await step("an asset's error leads to its line, until it is fixed", () => spoilAsset(stage));
    await step("errors show in a workspace behind a link", () => failBehindLink(stage));
    await step("the trigger decides which saves reload", () => triggers(stage));
    await step("a setting turns drafts off", () => turnDraftsOff(stage));
    await step("many changes on disk bring a question", () => changeOnDisk(stage));
    await step("Abandon This Call leaves an endless loop", () => abandon(stage));
    await step("a struct that main() holds by value gains a field", () => growLocal(stage));
    await step("a refusal is told once, and offers Restart", () => refuse(stage));
    await step("without libclang, a launch gives the install command and goes on", () => lackLibclang(stage));
});
