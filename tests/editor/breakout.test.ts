/** The sample that keeps everything in main() is edited while that runs, in a real VS Code. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Display } from "./support/display";
import { Editor } from "./support/editor";
import { Reports } from "./support/reports";
import { Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

interface Stage {
    editor: Editor;
    display: Display;
    reports: Reports;
    main: string;
}

const isGreen = (red: number, green: number, blue: number) => red < 40 && green > 70 && blue < 80;

/** The sample tells nothing of itself, so its copy gains a count of the frames, and a report after every tenth. */
function addReports(source: string): string {
    const setUp = 'int frame = 0;\n    FILE *reports = fopen("../reports", "a");\n    setbuf(reports, NULL);\n    ';
    const report = `if (++frame % 10 == 0)
            fprintf(reports, "frame=%d score=%d width=%d\\n", frame, score, paddle.w);
        `;
    return source.replace("while (running)", `${setUp}$&`).replace("SDL_Delay(", `${report}$&`);
}

async function openBreakout(sandbox: Sandbox): Promise<Stage> {
    const folder = sandbox.copySample("breakout");
    const main = join(folder, "main.c");
    const reports = new Reports(sandbox.path("reports"));
    sandbox.write("breakout/main.c", addReports(readFileSync(main, "utf8")));
    const display = await Display.start(sandbox, 640, 480);
    const editor = await Editor.open(sandbox, folder, { environment: display.sdlEnvironment });
    return { editor, display, reports, main };
}

async function start({ editor, display, reports, main }: Stage): Promise<void> {
    await editor.goTo(main, "int main");
    await editor.press("F5");
    await editor.status("Graft: ready").waitFor();
    await reports.next(({ score }) => Number(score) > 1);
    display.screenshot("breakout-game");
}

async function editLoop({ editor, display, reports, main }: Stage): Promise<void> {
    const before = await reports.next();
    assert.equal(display.share(isGreen), 0);
    await editor.edit(main, "18, 20, 38", "20, 90, 60");
    await reports.until(() => display.share(isGreen) > 0.5);
    assert.ok(Number((await reports.next()).score) >= Number(before.score));
    await editor.status("reloaded in").waitFor();
    await editor.expectProblems(0);
    await editor.screenshot("breakout-loop");
}

async function editInitializer({ editor, display, reports, main }: Stage): Promise<void> {
    await editor.edit(main, ".w = 90", ".w = 200");
    await reports.next(({ width }) => width === "200");
    display.screenshot("breakout-game-edited");
}

async function addLocal({ editor, reports, main }: Stage): Promise<void> {
    await editor.type(main, "int score = 0;", "int score = 0; int bonus = 1000;");
    await editor.edit(main, "score += 1;", "score += 1 + bonus; bonus = 0;");
    const { score } = await reports.next((report) => Number(report.score) > 1000);
    const later = await reports.next((report) => report.score !== score);
    assert.ok(Number(later.score) < 2000, "the new local is initialized once");
    await editor.expectProblems(0);
}

async function editMadeCall({ editor, reports, main }: Stage): Promise<void> {
    await editor.edit(main, '"Breakout"', '"Bricks"');
    await editor.goTo(main, "while (running)");
    await editor.command("View: Focus Problems");
    await editor.problem("setup-not-rerun").locator(".marker-icon.warning").waitFor();
    await editor.click(editor.problem("setup-not-rerun"));
    await editor.expectCursor(main, "SDL_CreateWindow");
    await editor.screenshot("breakout-setup");
    await reports.next();

    await editor.edit(main, '"Bricks"', '"Breakout"');
    await editor.expectProblems(0);
    await editor.command("View: Toggle Panel Visibility");
}

/** The view has room for a few rows at a time, so this walks down it. */
async function localNames(editor: Editor): Promise<string[]> {
    const row = (index: number) => editor.page.locator(`.debug-variables .monaco-list-row[data-index="${index}"]`);
    const names: string[] = [];
    await editor.click(row(1).locator(".name"));
    await row(1).and(editor.page.locator(".focused")).waitFor();
    for (let index = 1; (await row(index).getAttribute("aria-level")) !== "1"; index++) {
        names.push((await row(index).locator(".name").innerText()).replace(/\s*[=:]\s*$/, ""));
        await editor.press("ArrowDown");
    }
    return names;
}

async function stopInLoop({ editor, reports, main }: Stage): Promise<void> {
    await editor.command("View: Show Run and Debug");
    await editor.goTo(main, "x += dx * speed");
    await editor.press("F9");
    await editor.stoppedLine.waitFor();
    await editor.expectCursor(main, "x += dx * speed");
    await editor.sidebarRow(/^_start/).waitFor();
    await editor.sidebarRow(/^window/).waitFor();
    await editor.screenshot("breakout-breakpoint");
    const frames = await editor.page.locator(".debug-call-stack .stack-frame .label").allInnerTexts();
    assert.deepEqual(
        frames.filter((name) => /^main|graft__/.test(name)),
        ["main"],
    );
    const locals = "window renderer bricks paddle x y dx dy speed score bonus autopilot running frame reports";
    const inLoop = "event keys steering aim ball standing font";
    assert.deepEqual((await localNames(editor)).sort(), `${locals} ${inLoop}`.split(" ").sort());

    await editor.press("F10");
    await editor.expectCursor(main, "y += dy * speed");
    await editor.command("Remove All Breakpoints");
    await editor.resume();
    await reports.next();
}

async function crashInLoop({ editor, reports, main }: Stage): Promise<void> {
    await editor.edit(main, "SDL_Delay(16)", "SDL_Delay(*(volatile int *)NULL)");
    await editor.page.locator(".exception-widget").waitFor();
    await editor.expectCursor(main, "SDL_Delay(");
    await editor.screenshot("breakout-crash");
    await editor.resume();
    await editor.expectProblems(1);
    await editor.showSidebar();
    await editor.screenshot("breakout-waiting");

    await editor.edit(main, "SDL_Delay(*(volatile int *)NULL)", "SDL_Delay(15)");
    assert.ok(Number((await reports.next()).score) > 900);
    await editor.expectProblems(0);
}

async function end({ editor, reports }: Stage): Promise<void> {
    reports.all.forEach(({ frame }, index) => assert.equal(Number(frame), 10 * (index + 1)));
    await editor.stopGame();
    await editor.status("Graft:").waitFor({ state: "detached" });
}

test("a game that is all in main(), in VS Code", async (context) => {
    const stage = await openBreakout(new Sandbox(context));
    const step = steps(context, stage.editor);
    await step("F5 starts it, and it plays itself", () => start(stage));
    await step("an edit in the loop shows, and the score is kept", () => editLoop(stage));
    await step("an edited initializer reaches its local", () => editInitializer(stage));
    await step("a new local before the loop is initialized once", () => addLocal(stage));
    await step("an edited call that has been made gets a warning on its line", () => editMadeCall(stage));
    await step("a breakpoint in the edited loop shows one main, and the locals by name", () => stopInLoop(stage));
    await step("a crash in the loop waits for the fix", () => crashInLoop(stage));
    await step("the count of the frames has never started over", () => end(stage));
});
