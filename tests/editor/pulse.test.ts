/** A session with the sample game, from F5 to Restart, in a real VS Code with the packaged extension. */

import assert from "node:assert/strict";
import { readFileSync, readlinkSync } from "node:fs";
import { test } from "node:test";
import * as workbench from "./steps/workbench";
import { openPulse, type Stage } from "./support/pulse";
import { Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

const isGold = (red: number, green: number, blue: number) => red > 150 && green > 0.6 * red && blue < 0.4 * red;
const inHunt = "cell->fullness = fmaxf(";

/** The process id of the one pulse that runs, from the attach picker. */
async function gamePid({ editor, file }: Stage): Promise<string> {
    await editor.command("Graft: Attach to a Running Game");
    const game = await editor.findGame(file("build/pulse"));
    const pid = await game.locator(".label-description").first().innerText();
    await editor.press("Escape");
    return pid;
}

async function start(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    await editor.showSidebar();
    await editor.page.getByText("No game is running.").waitFor();
    await editor.screenshot("welcome");
    await editor.goTo(file("game.c"), "heart_rate = 64");
    await editor.press("F5");
    await editor.status("Graft: ready").waitFor();
    await reports.next(({ bpm }) => bpm === "64");

    const tracer = /^TracerPid:\s*(\d+)/m.exec(readFileSync(`/proc/${await gamePid(stage)}/status`, "utf8"))?.[1];
    assert.match(readlinkSync(`/proc/${tracer ?? ""}/exe`), /lldb-server/);
}

async function save({ editor, display, reports, file }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.edit(file("game.c"), "heart_rate = 64", "heart_rate = 80");
    const after = await reports.next(({ bpm }) => bpm === "80");
    assert.ok(Number(after.step) > Number(before.step), "the world goes on from where it was");

    assert.ok(display.share(isGold) < 0.01, "only sparks are gold so far");
    await editor.edit(file("red_cell.c"), "0xe8323c", "0xffc233");
    await reports.until(() => display.share(isGold) > 0.03);
    await editor.status(/reloaded in [\d.]+ ms/).hover();
    await editor.page.locator(".workbench-hover tr", { hasText: /compile\s*[\d.]+ ms/ }).waitFor();
    await editor.screenshot("reloaded");
    await editor.moveMouseAway();
}

async function saveBadly({ editor, reports, file }: Stage): Promise<void> {
    await editor.edit(file("white_cell.c"), "cell_drift(cell, 1.8f)", "cell_drift(cell)");
    await editor.status("failed").waitFor();
    await reports.next();
    await editor.goTo(file("main.c"), "int main");
    await editor.click(editor.status("failed"));
    await editor.click(editor.problem("too few arguments"));
    await editor.expectCursor(file("white_cell.c"), "cell_drift(cell)");
    await editor.problem(/world\.h.*declared here/).waitFor();
    await editor.screenshot("diagnostic");

    await editor.edit(file("white_cell.c"), "cell_drift(cell)", "cell_drift(cell, 1.5f)");
    await editor.status("reloaded in").waitFor();
    await editor.expectProblems(0);
    await editor.command("View: Toggle Panel Visibility");
}

async function toggleBreakpoint({ editor, file }: Stage): Promise<void> {
    await editor.goTo(file("white_cell.c"), inHunt);
    await editor.press("F9");
}

async function stopInNewCode(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    await editor.edit(
        file("white_cell.c"),
        "struct cell *cell = object;",
        "struct cell *cell = object; int fresh = 42;",
    );
    await editor.expectProblems(0, 1);
    await editor.command("View: Show Run and Debug");
    await toggleBreakpoint(stage);
    await editor.stoppedLine.waitFor();
    await editor.sidebarRow(/fresh\s*[=:]\s*42/).waitFor();
    await editor.screenshot("breakpoint");

    await editor.edit(file("white_cell.c"), " int fresh = 42;", " ");
    await editor.status("queued").waitFor();
    await toggleBreakpoint(stage);
    await editor.resume();
    await editor.status("reloaded in").waitFor();
    await editor.expectProblems(0);
    await reports.next();
}

/** A crash in a guard is skipped for one cell, and after the second for all. */
async function continueTwice({ editor }: Stage): Promise<void> {
    await editor.page.locator(".exception-widget", { hasText: "Continue" }).waitFor();
    await editor.screenshot("crash");
    await editor.resume();
    await editor.sidebarRow(/hunt.*one object/).waitFor();
    await editor.page.locator(".exception-widget").waitFor();
    await editor.resume();
    await editor.sidebarRow(/hunt\s*white_cell\.c:\d+$/).waitFor();
}

async function crash(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    await editor.showSidebar();
    await editor.edit(file("white_cell.c"), "(prey ? 0.4f : 0.2f)", "(prey = NULL, prey->temper)");
    await continueTwice(stage);
    const first = await reports.next();
    await reports.next(({ frame }) => Number(frame) > Number(first.frame) + 30);
    await editor.sidebarRow(/^pulse\s*crashed/).waitFor();
    await editor.expectProblems(1);
    await editor.screenshot("skipped");

    await editor.goTo(file("main.c"), "int main");
    await editor.rowAction(/hunt/, "Go to Source");
    await editor.expectCursor(file("white_cell.c"), "prey->temper");
    await editor.rowAction(/hunt/, "Retry");
    await continueTwice(stage);

    await editor.edit(file("white_cell.c"), "(prey = NULL, prey->temper)", "(prey ? 0.5f : 0.2f)");
    await editor.sidebarRow(/^pulse\s*live/).waitFor();
    await editor.sidebarRow(/hunt/).waitFor({ state: "detached" });
    await editor.expectProblems(0);
}

async function holdModule({ editor, reports, file }: Stage): Promise<void> {
    await editor.tick(/^pulse/, false);
    await editor.edit(file("game.c"), "heart_rate = 80", "heart_rate = 96");
    await editor.status("queued").waitFor();
    await editor.sidebarRow(/^pulse\s*waiting/).waitFor();
    assert.equal((await reports.next()).bpm, "80");
    await editor.click(editor.sidebarRow(/^pulse/).locator(".monaco-tl-twistie"));
    await editor.sidebarRow("hud.c").waitFor();
    await editor.screenshot("modules");
    await editor.click(editor.sidebarRow(/^pulse/).locator(".monaco-tl-twistie"));

    await editor.tick(/^pulse/, true);
    await reports.next(({ bpm }) => bpm === "96");
    await editor.sidebarRow(/^pulse\s*live · gen \d+/).waitFor();
}

async function addField({ editor, reports, file }: Stage): Promise<void> {
    const before = await reports.next();
    await editor.edit(file("engine/world.h"), "float x, y;", "double armor; float x, y;");
    const after = await reports.next(({ cell_bytes }) => cell_bytes !== before.cell_bytes);
    assert.deepEqual({ ...after, frame: "", cell_bytes: "" }, { ...before, frame: "", cell_bytes: "" });
    await editor.notification(/cell .*added armor/).waitFor();
    await editor.sidebarRow("changed the layout of data").waitFor();
    await editor.screenshot("migration");
    await editor.press("Control+Alt+z");
    await editor.notification("can't be undone").waitFor();
    await editor.command("Notifications: Clear All Notifications");

    await editor.edit(file("game.c"), "game_speed = 0", "game_speed = 1");
    await reports.next(({ places }) => places !== before.places);
}

async function restart(stage: Stage): Promise<void> {
    const { editor, reports, file } = stage;
    const oldPid = await gamePid(stage);
    await editor.tick(/^virus/, false);
    await editor.goTo(file("game.c"), "load_plugin();");
    await editor.press("F9");
    await editor.press("Control+Shift+F5");
    await editor.stoppedLine.waitFor();
    await editor.expectCursor(file("game.c"), "load_plugin();");
    assert.notEqual(await gamePid(stage), oldPid);

    const first = reports.next();
    await editor.resume();
    const { frame, bpm } = await first;
    assert.deepEqual({ frame, bpm }, { frame: "15", bpm: "96" }, "a new game, built from the edited sources");
    await editor.checkbox(/^virus/, false).waitFor();
    await editor.stopGame();
    await editor.page.getByText("No game is running.").waitFor();
}

test("pulse in VS Code", async (context) => {
    const sandbox = new Sandbox(context);
    const stage = await openPulse(sandbox);
    const step = steps(context, stage.editor);
    await step("F5 builds the game and starts it under lldb-dap", () => start(stage));
    await step("a save changes the game, and its state is kept", () => save(stage));
    await step("undo, redo and the history switch the code, and say when it is not the saved one", () =>
        workbench.undo(stage),
    );
    await step("a draft is prepared and not applied, until it is saved", () => workbench.draft(stage));
    await step("a click on a cell opens its behaviour", () => workbench.clickCell(stage));
    await step("a snippet runs by lens, key and save, in a chosen scope", () => workbench.snippet(stage));
    await step("a snippet's crash is told", () => workbench.crashSnippet(stage));
    await step("the console prints values while the game runs", () => workbench.evaluate(stage));
    await step("Run Now calls a static function, once its edit has gone in", () => workbench.runNow(stage));
    await step("a field added to the cells leaves each where it was, and can't be undone", () => addField(stage));
    await step("a bad save gives a diagnostic that leads to the error, until it is fixed", () => saveBadly(stage));
    await step("a breakpoint is hit in reloaded code, and a save waits for Continue", () => stopInNewCode(stage));
    await step("the game continues past a crash, and the fix brings the call back", () => crash(stage));
    await step("an unticked module holds its edit until it is ticked", () => holdModule(stage));
    await step("Restart rebuilds, and keeps the breakpoints and checkboxes", () => restart(stage));
});
