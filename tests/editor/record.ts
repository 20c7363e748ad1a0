/**
 * Records the README's animation: the real editor and pulse, each on a virtual display, filmed side by side in real time.
 * `npm run record` runs it. Its pauses are for the viewer.
 */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Display } from "./support/display";
import { openPulse, type Stage } from "./support/pulse";
import { outputMatching, required, Sandbox } from "./support/sandbox";

const editorSize = { width: 560, height: 342 };
const framesPerSecond = "12";

/** As much code as fits, and each key press named on the screen. */
const settings = {
    "workbench.activityBar.location": "hidden",
    "workbench.editor.editorActionsLocation": "hidden",
    "window.menuBarVisibility": "hidden",
    "window.customTitleBarVisibility": "never",
    "debug.toolBarLocation": "hidden",
    "debug.showInStatusBar": "never",
    "editor.fontSize": 14,
    "editor.glyphMargin": false,
    "editor.scrollbar.horizontal": "hidden",
    "editor.scrollbar.vertical": "hidden",
    "editor.folding": false,
    "editor.lineNumbersMinChars": 3,
    "editor.selectionHighlight": false,
    "screencastMode.fontSize": 20,
    "screencastMode.verticalOffset": 14,
    "screencastMode.keyboardOverlayTimeout": 1100,
    "screencastMode.keyboardOptions": { showKeys: false, showCommands: true, showSingleEditorCursorMoves: false },
};

/** Each file is opened now, since the picker would show its path. */
async function prepare({ editor, reports, file }: Stage): Promise<void> {
    await editor.goTo(file("wave.snippet.c"), "int count");
    await editor.press("F5");
    await editor.status("Graft: ready").waitFor();
    await editor.command("View: Close Primary Side Bar");
    await editor.goTo(file("red_cell.c"), "e8323c");
    for (let i = 0; i < "e8323c".length; i++) {
        await editor.press("Shift+ArrowRight");
    }
    await editor.command("Developer: Toggle Screencast Mode");
    await reports.until(() => !editor.graftStatus(file(".")).preparing);
    await pause(1500);
}

async function recolour({ editor }: Stage): Promise<void> {
    await pause(500);
    for (const digit of "ffc233") {
        await editor.page.keyboard.insertText(digit);
        await pause(60);
    }
    await pause(700);
    await editor.press("Control+s");
    await editor.status("reloaded in").waitFor();
    await pause(1700);
    await editor.press("Control+Alt+z");
    await pause(1400);
    await editor.press("Control+Alt+y");
    await pause(1000);
}

async function sendWave({ editor }: Stage): Promise<void> {
    await editor.page.locator(".tab", { hasText: "wave.snippet.c" }).click();
    await pause(800);
    await editor.lens("Run Snippet").click();
    await editor.consoleLine("ran in").waitFor();
    await pause(1200);
}

async function clickHunter({ editor, display, reports }: Stage): Promise<void> {
    await editor.page.locator(".part.panel .codicon-panel-close").dispatchEvent("click");
    const [x, y] = (await reports.next()).hunter?.split(",") ?? [];
    display.click(Number(x), Number(y));
    await editor.page.locator(".tab.active", { hasText: "white_cell.c" }).waitFor();
    await pause(2000);
}

/** Films both displays by one clock, for as long as `play` takes. */
async function film(sandbox: Sandbox, displays: Display[], play: () => Promise<void>): Promise<string> {
    const take = sandbox.path("take.mkv");
    const inputs = displays.flatMap(({ name }) =>
        `-f x11grab -framerate ${framesPerSecond} -draw_mouse 0 -i ${name}`.split(" "),
    );
    const filter = `[1]scale=-2:${editorSize.height}[game];[0][game]hstack,setpts=PTS-STARTPTS`;
    const output = `-r ${framesPerSecond} -c:v utvideo -pix_fmt gbrp -progress pipe:1`.split(" ");
    const ffmpeg = sandbox.start("ffmpeg", ["-copyts", ...inputs, "-filter_complex", filter, ...output, take], {});
    await outputMatching(ffmpeg, /frame=/);
    await play();
    ffmpeg.stdin?.end("q");
    assert.deepEqual(await once(ffmpeg, "exit"), [0, null]);
    return take;
}

test("the README's recording", async (context) => {
    const sandbox = new Sandbox(context);
    const screen = await Display.start(sandbox, editorSize.width, editorSize.height);
    const stage = await openPulse(sandbox, { settings, screen: { display: screen.name, ...editorSize } });
    await prepare(stage);
    const take = await film(sandbox, [screen, stage.display], async () => {
        await recolour(stage);
        await sendWave(stage);
        await clickHunter(stage);
    });
    await stage.editor.press("Shift+F5");
    const encoding = "-c:v libwebp_anim -quality 30 -compression_level 5 -loop 0".split(" ");
    const target = join(required("GRAFT_CHECKOUT"), "docs/images/recording.webp");
    execFileSync("ffmpeg", ["-y", "-loglevel", "error", "-i", take, ...encoding, target]);
});
