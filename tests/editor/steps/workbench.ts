/** The steps of pulse's story that try drafts, undo, a click in the game, snippets and the console. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import type { Stage } from "../support/pulse";

/** The game runs generation 2 at 80 beats a minute. Generation 1 had changed that from 64. */
export async function undo({ editor, reports, file }: Stage): Promise<void> {
    const warning = editor.status("Not the saved code");
    await editor.sidebarRow(/^2 red_cell\.c\s*running · \d\d:\d\d:\d\d/).waitFor();
    await editor.press("Control+Alt+z");
    await editor.status("Not the saved code: 1 of 2").waitFor();
    await editor.sidebarRow(/^2 red_cell\.c\s*saved/).waitFor();
    await editor.page.getByText("The running code is not the saved code.").waitFor();
    await editor.screenshot("history");

    await editor.click(editor.sidebarRow("As built"));
    await reports.next(({ bpm }) => bpm === "64");
    await editor.sidebarRow(/^As built\s*running/).waitFor();
    assert.match(readFileSync(file("game.c"), "utf8"), /heart_rate = 80/);
    await editor.press("Control+Alt+y");
    await reports.next(({ bpm }) => bpm === "80");
    await editor.status("Not the saved code: 1 of 2").waitFor();
    await editor.click(warning);
    await warning.waitFor({ state: "detached" });
    await editor.sidebarRow(/^2 red_cell\.c\s*running/).waitFor();
    assert.equal(await editor.notification("The game runs").count(), 0);
}

/** It leaves the world standing still, so that the next steps can count on its cells. */
export async function draft({ editor, reports, file }: Stage): Promise<void> {
    const untilPrepared = (...files: string[]) =>
        reports.until(() => {
            const { drafts, preparing } = editor.graftStatus(file("."));
            return !preparing && drafts.join() === files.join();
        });
    await editor.type(file("hud.c"), "#include", "#include ");
    await untilPrepared(file("hud.c"));
    await editor.revert();
    await untilPrepared();

    await editor.type(file("game.c"), "game_speed = 1", "game_speed = 0");
    await untilPrepared(file("game.c"));
    const { step } = await reports.next();
    await reports.next((report) => report.step !== step);
    await editor.press("Control+s");
    await editor.saved();
    await editor.status(/reloaded in [\d.]+ ms/).hover();
    await editor.page.locator(".workbench-hover", { hasText: "compiled and linked while you typed" }).waitFor();
    await editor.screenshot("draft");
    await editor.moveMouseAway();
    await reports.next((report) => Number(report.frame) - Number(report.step) > 15);
}

export async function clickCell({ editor, display, reports, file }: Stage): Promise<void> {
    const [x = "", y = "", behaviour = ""] = (await reports.next()).hunter?.split(",") ?? [];
    const definition = `enum outcome ${behaviour}(`;
    const home = [...readdirSync(file(".")), "plugins/virus.c"]
        .filter((name) => name.endsWith(".c"))
        .find((name) => readFileSync(file(name), "utf8").includes(definition));
    assert.ok(home, `no file defines ${behaviour}`);
    display.click(Number(x), Number(y));
    await editor.expectCursor(file(home), definition);
    await editor.screenshot("opened");
}

export async function snippet({ editor, reports, file }: Stage): Promise<void> {
    const wave = file("wave.snippet.c");
    const viruses = Number((await reports.next()).virus);
    await editor.type(wave, "count = 24", "count = 3");
    await editor.click(editor.lens("Run Snippet"));
    await editor.saved();
    await editor.consoleLine(`A wave of 3 makes ${viruses + 3} viruses`).waitFor();
    await editor.consoleLine(/wave\.snippet\.c ran in [\d.]+ ms/).waitFor();
    await editor.screenshot("snippet");

    await editor.edit(wave, "count = 3", "count = viruses_per_click");
    await editor.press("Control+Alt+Enter");
    await editor.pressButton(/wave\.snippet\.c did not run.*viruses_per_click/, "Show Problems");
    await editor.click(editor.problem("viruses_per_click"));
    await editor.expectCursor(wave, "viruses_per_click");

    await editor.click(editor.lens("Scope: global"));
    await editor.choose(/^game\.c/);
    await editor.lens("Scope: game.c").waitFor();
    await editor.click(editor.lens("Run on Save: off"));
    await editor.lens("Run on Save: on").waitFor();
    await editor.edit(wave, "viruses_per_click", "viruses_per_click + 1");
    await editor.consoleLine(`A wave of 6 makes ${viruses + 9} viruses`).waitFor();
    await editor.expectProblems(0);
    await editor.edit(wave, "viruses_per_click + 1", "1 + 1");
    await editor.consoleLine(`A wave of 2 makes ${viruses + 11} viruses`).waitFor();
}

export async function crashSnippet({ editor, reports, file }: Stage): Promise<void> {
    const wave = file("wave.snippet.c");
    await editor.edit(wave, "world = context;", "world = NULL;");
    await editor.page.locator(".exception-widget").waitFor();
    await editor.resume();
    await editor.notification(/wave\.snippet\.c crashed: .* the game goes on/).waitFor();
    await editor.screenshot("snippet-crash");
    await reports.next();
    await editor.command("Notifications: Clear All Notifications");
    await editor.edit(wave, "world = NULL;", "world = context;");
    await editor.expectProblems(0);
}

export async function evaluate({ editor }: Stage): Promise<void> {
    await editor.clearConsole();
    await editor.evaluate("heart_rate / 32");
    await editor.consoleLine(/^2\.5$/).waitFor();
    await editor.evaluate("game.world.eaten = 4321;");
    await editor.evaluate("game.world.eaten + 1");
    await editor.consoleLine(/^4322$/).waitFor();
    await editor.evaluate("game.options");
    await editor.consoleLine(/\.report = "\.\.\/reports"/).waitFor();
    await editor.screenshot("console");
    await editor.evaluate("no_such_name");
    await editor.consoleLine(/no_such_name.*undeclared|undeclared.*no_such_name/).waitFor();
}

/** The function is static, its edit is not saved yet, and it asks for the snippet itself. */
export async function runNow({ editor, file }: Stage): Promise<void> {
    await editor.clearConsole();
    await editor.type(file("game.c"), "hud_announce(graft_run", 'puts("Fresh code"); hud_announce(graft_run');
    await editor.click(editor.page.locator('.codelens-decoration a[title*="ask_for_wave()"]'));
    await editor.saved();
    await editor.consoleLine("Fresh code").waitFor();
    await editor.consoleLine("ask_for_wave() ran in").waitFor();
    await editor.consoleLine("wave.snippet.c ran in").waitFor();
    await editor.screenshot("run-now");
    await editor.command("View: Toggle Panel Visibility");
}
