/**
 * A real VS Code in headless Chromium, driven by keys and clicks as a user would. Each step waits until the window
 * shows its effect.
 */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { chromium, type Locator, type Page } from "playwright-core";
import { findProgram } from "../../../extension/src/tools/search";
import { type Sandbox, screenshotPath, timeoutMs } from "./sandbox";
import { type ServerOptions, startServer, userEnvironment } from "./server";

export interface EditorOptions extends ServerOptions {
    /** Shows the editor on this X display, which it fills. */
    screen?: { display: string; width: number; height: number };
}

const browserFlags = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

async function openPage(sandbox: Sandbox, { screen }: EditorOptions): Promise<Page> {
    const names = ["chromium", "chromium-browser", "google-chrome"];
    const executablePath = process.env.GRAFT_TEST_BROWSER ?? names.map((name) => findProgram(name)).find(Boolean);
    assert.ok(executablePath, "Install chromium, or name a build of it in GRAFT_TEST_BROWSER.");
    const browser = await chromium.launchPersistentContext(sandbox.path("browser"), {
        executablePath,
        timeout: timeoutMs,
        args: screen
            ? [
                  ...browserFlags,
                  "--kiosk",
                  "--window-position=0,0",
                  `--window-size=${screen.width + 1},${screen.height + 1}`,
              ]
            : browserFlags,
        headless: !screen,
        env: { ...process.env, ...(screen && { DISPLAY: screen.display }) },
        viewport: screen ? null : { width: 1100, height: 680 },
    });
    sandbox.onClose(() => browser.close());
    return browser.pages()[0] ?? browser.newPage();
}

/** What is left of an edit without the start and the end that both texts share. */
function difference(before: string, after: string): { offset: number; removed: number; added: string } {
    const shorter = Math.min(before.length, after.length);
    let start = 0;
    while (start < shorter && before[start] === after[start]) {
        start++;
    }
    let end = 0;
    while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) {
        end++;
    }
    return { offset: start, removed: before.length - start - end, added: after.slice(start, after.length - end) };
}

export class Editor {
    /** The text of each file that has been typed in and not saved. */
    private readonly unsaved = new Map<string, string>();

    private constructor(
        private readonly sandbox: Sandbox,
        readonly page: Page,
    ) {}

    /** Opens a folder, or a .code-workspace file. */
    static async open(sandbox: Sandbox, workspace: string, options: EditorOptions = {}): Promise<Editor> {
        const address = await startServer(sandbox, options);
        const page = await openPage(sandbox, options);
        page.setDefaultTimeout(timeoutMs);
        const kind = workspace.endsWith(".code-workspace") ? "workspace" : "folder";
        await page.goto(`${address}/?${kind}=${encodeURIComponent(workspace)}`);
        const editor = new Editor(sandbox, page);
        if (options.askForTrust) {
            await page.locator(".monaco-dialog-box").waitFor();
        } else {
            await (options.screen ? page.locator(".part.statusbar") : editor.activity("Graft")).waitFor();
            await editor.graftActivated();
        }
        return editor;
    }

    /** F5 does nothing before this. The extension's last step is to put its graft in place. */
    graftActivated(): Promise<void> {
        return this.sandbox.appearance("home/.local/share/graft/vscode/checksum");
    }

    /** What `graft status` says of the game in a folder, where the window shows nothing. */
    graftStatus(cwd: string): { drafts: string[]; preparing: boolean } {
        const graft = this.sandbox.path("home/.local/share/graft/vscode/bin/graft");
        const printed = execFileSync(graft, ["status", "--json"], { cwd, env: userEnvironment(this.sandbox) });
        return JSON.parse(printed.toString()) as { drafts: string[]; preparing: boolean };
    }

    /** Returns where it went, if GRAFT_SCREENSHOTS names a folder. */
    async screenshot(name: string): Promise<string | undefined> {
        const path = screenshotPath(name);
        if (!path) {
            return undefined;
        }
        // The floating toolbar would cover the tabs.
        const style = ".debug-toolbar { visibility: hidden; }";
        await this.page.screenshot({ path, style });
        return path;
    }

    press(key: string): Promise<void> {
        return this.page.keyboard.press(key);
    }

    // ---- Parts of the window ----

    activity(name: string): Locator {
        return this.page.locator(`.activitybar a.action-label[aria-label^="${name}"]`).first();
    }

    status(text: string | RegExp): Locator {
        return this.page.locator('.statusbar-item[id^="graft.graft."]', { hasText: text });
    }

    problem(text: string | RegExp): Locator {
        return this.page.locator(".markers-panel .monaco-list-row", { hasText: text }).first();
    }

    notification(text: string | RegExp): Locator {
        return this.page.locator(".notification-list-item", { hasText: text });
    }

    sidebarRow(text: string | RegExp): Locator {
        return this.page.locator(".sidebar .monaco-list-row", { hasText: text }).first();
    }

    choice(text: string | RegExp): Locator {
        return this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: text }).first();
    }

    lens(text: string): Locator {
        return this.page.locator(".codelens-decoration a", { hasText: text }).first();
    }

    consoleLine(text: string | RegExp): Locator {
        return this.page.locator(".repl .monaco-list-row .value", { hasText: text }).first();
    }

    /** The editor's highlight of the line where the game is stopped. */
    get stoppedLine(): Locator {
        return this.page.locator(".debug-top-stack-frame-line").first();
    }

    checkbox(row: RegExp, ticked: boolean): Locator {
        return this.sidebarRow(row).locator(`.monaco-custom-toggle[aria-checked="${String(ticked)}"]`);
    }

    /** Waits until the status bar counts this many errors and warnings. */
    async expectProblems(errors: number, warnings = 0): Promise<void> {
        const counts = new RegExp(`^\\s*${errors}\\s+${warnings}\\b`);
        await this.page.locator('[id="status.problems"]', { hasText: counts }).waitFor();
    }

    /** The function that it returns gives every text that Graft's status bar items have had since, however briefly. */
    async recordStatus(): Promise<() => Promise<string>> {
        const texts = await this.page.locator(".part.statusbar").evaluateHandle((bar) => {
            const seen = new Set<string | null>();
            const note = () =>
                bar.querySelectorAll('[id^="graft.graft."]').forEach((item) => seen.add(item.textContent));
            new MutationObserver(note).observe(bar, { subtree: true, childList: true, characterData: true });
            return seen;
        });
        return () => texts.evaluate((seen) => [...seen].join("\n"));
    }

    async expectCursor(file: string, text: string): Promise<void> {
        await this.page.locator(".tab.active", { hasText: basename(file) }).waitFor();
        const position = `Ln ${this.find(file, text).line},`;
        await this.page.locator('[id="status.editor.selection"]', { hasText: position }).waitFor();
    }

    // ---- What a user does ----

    async command(title: string): Promise<void> {
        await this.ask(`>${title}`);
        await this.choose(title);
    }

    /** Picks from the list that is open. A real click could land on the tooltip of whatever the mouse rests on. */
    async choose(text: string | RegExp): Promise<void> {
        await this.choice(text).dispatchEvent("click");
    }

    /** Narrows the attach picker, which shows only the first few of the machine's games. */
    async findGame(program: string): Promise<Locator> {
        await this.page.locator('.quick-input-box input[placeholder="The game to attach to"]:focus').fill(program);
        return this.choice(program);
    }

    async showSidebar(): Promise<void> {
        await this.command("View: Show Graft");
    }

    async tick(row: RegExp, ticked: boolean): Promise<void> {
        await this.click(this.checkbox(row, !ticked));
        // The box changes at once, and the icon when Graft has answered.
        await this.sidebarRow(row)
            .locator(ticked ? ".codicon-circle-filled" : ".codicon-circle-outline")
            .waitFor();
    }

    async rowAction(row: RegExp, action: string): Promise<void> {
        await this.sidebarRow(row).hover();
        await this.click(this.sidebarRow(row).getByRole("button", { name: action }));
    }

    /** Runs the build task for the first time, and waits for its end. */
    async build(): Promise<void> {
        await this.command("Tasks: Run Task");
        await this.choose(/^build/);
        await this.page.locator(".xterm-rows", { hasText: /build succeeded\s*$/ }).waitFor();
    }

    /** Opens a file with the cursor in `text`. */
    async goTo(file: string, text: string, offset = 0): Promise<void> {
        const { line, column } = this.find(file, text, offset);
        await this.ask(`${file}:${line}:${column}`);
        await this.choose(basename(file));
        await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="${basename(file)}"]`).waitFor();
        await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line}, Col ${column}` }).waitFor();
    }

    /** Types over the first `before` in a file. Both texts are within one line. */
    async type(file: string, before: string, after: string): Promise<void> {
        const { offset, removed, added } = difference(before, after);
        await this.goTo(file, before, offset);
        for (let i = 0; i < removed; i++) {
            await this.press("Shift+ArrowRight");
        }
        await (added ? this.page.keyboard.insertText(added) : this.press("Delete"));
        this.unsaved.set(
            file,
            this.text(file).replace(before, () => after),
        );
        await this.page.locator(".editor-instance .view-line", { hasText: after }).first().waitFor();
    }

    /** Waits until what was typed is on disk. */
    async saved(): Promise<void> {
        await this.page.locator(".tab.dirty").first().waitFor({ state: "detached" });
        this.unsaved.forEach((text, file) => assert.equal(readFileSync(file, "utf8"), text));
        this.unsaved.clear();
    }

    async edit(file: string, before: string, after: string): Promise<void> {
        await this.type(file, before, after);
        await this.page.locator(".tab.active.dirty").waitFor();
        await this.press("Control+s");
        await this.saved();
    }

    async revert(): Promise<void> {
        this.unsaved.clear();
        await this.command("File: Revert File");
        await this.saved();
    }

    async clearConsole(): Promise<void> {
        await this.click(this.page.locator(".part.panel").getByRole("button", { name: "Clear Console" }));
    }

    /** Types a line into the debug console. */
    async evaluate(line: string): Promise<void> {
        await this.click(this.page.locator(".repl-input-wrapper .view-lines"));
        await this.page.keyboard.insertText(line);
        await this.page.locator(".repl-input-wrapper .view-line", { hasText: line }).waitFor();
        await this.press("Enter");
        await this.page.locator(".repl-input-wrapper .view-line", { hasText: line }).waitFor({ state: "detached" });
    }

    async pressButton(notification: string | RegExp, button: string): Promise<void> {
        await this.click(this.notification(notification).getByRole("button", { name: button, exact: true }));
    }

    async debugButton(name: string | RegExp): Promise<void> {
        await this.click(this.page.locator(".debug-toolbar").getByRole("button", { name }).first());
    }

    /** Then takes the mouse away, before a tooltip covers something. */
    async click(target: Locator): Promise<void> {
        await target.click();
        await this.moveMouseAway();
    }

    moveMouseAway(): Promise<void> {
        return this.page.mouse.move(20, 450);
    }

    async resume(): Promise<void> {
        await this.debugButton("Continue");
    }

    async stopGame(): Promise<void> {
        await this.debugButton(/^(Stop|Disconnect)/);
    }

    private async ask(query: string): Promise<void> {
        await this.press("F1");
        await this.page.locator(".quick-input-box input:focus").fill(query);
    }

    private text(file: string): string {
        return this.unsaved.get(file) ?? readFileSync(file, "utf8");
    }

    private find(file: string, text: string, offset = 0): { line: number; column: number } {
        const start = this.text(file).indexOf(text);
        assert.ok(start >= 0, `${file} does not hold ${text}`);
        const lines = this.text(file)
            .slice(0, start + offset)
            .split("\n");
        return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
    }
}
