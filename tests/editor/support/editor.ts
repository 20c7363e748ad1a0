/**
 * A real VS Code in headless Chromium, driven by keys and clicks as a user would. Each step waits until the window
 * shows its effect.
 */

import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { findProgram } from "../../../extension/src/tools/search";
import { type Sandbox, timeoutMs } from "./sandbox";
import { type ServerOptions, startServer } from "./server";

const browserFlags = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

function launchBrowser(): Promise<Browser> {
    const names = ["chromium", "chromium-browser", "google-chrome"];
    const executablePath = process.env.GRAFT_TEST_BROWSER ?? names.map((name) => findProgram(name)).find(Boolean);
    assert.ok(executablePath, "Install chromium, or name a build of it in GRAFT_TEST_BROWSER.");
    return chromium.launch({ executablePath, args: browserFlags, timeout: timeoutMs });
}

export class Editor {
    /** The text of each file that has been typed in and not saved. */
    private readonly unsaved = new Map<string, string>();

    private constructor(readonly page: Page) {}

    /** Opens a folder, or a .code-workspace file. */
    static async open(sandbox: Sandbox, workspace: string, options: ServerOptions = {}): Promise<Editor> {
        const address = await startServer(sandbox, options);
        const browser = await launchBrowser();
        sandbox.onClose(() => browser.close());
        const page = await browser.newPage({ viewport: { width: 1100, height: 680 } });
        page.setDefaultTimeout(timeoutMs);
        const kind = workspace.endsWith(".code-workspace") ? "workspace" : "folder";
        await page.goto(`${address}/?${kind}=${encodeURIComponent(workspace)}`);
        const editor = new Editor(page);
        await (options.askForTrust ? page.locator(".monaco-dialog-box") : editor.activity("Graft")).waitFor();
        return editor;
    }

    /** Returns where it went, if GRAFT_SCREENSHOTS names a folder. */
    async screenshot(name: string): Promise<string | undefined> {
        const folder = process.env.GRAFT_SCREENSHOTS;
        if (!folder) {
            return undefined;
        }
        mkdirSync(folder, { recursive: true });
        const path = join(folder, `${name}.png`);
        await this.page.screenshot({ path });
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

    async expectCursor(file: string, text: string): Promise<void> {
        await this.page.locator(".tab.active", { hasText: basename(file) }).waitFor();
        const position = `Ln ${this.find(file, text).line},`;
        await this.page.locator('[id="status.editor.selection"]', { hasText: position }).waitFor();
    }

    // ---- What a user does ----

    async command(title: string): Promise<void> {
        await this.ask(`>${title}`);
        await this.choice(title).click();
    }

    async showSidebar(): Promise<void> {
        await this.command("View: Show Graft");
    }

    async tick(row: RegExp, ticked: boolean): Promise<void> {
        await this.checkbox(row, !ticked).click();
        // The box changes at once, and its label when Graft has answered.
        await this.sidebarRow(row)
            .getByRole("checkbox", { name: ticked ? "Edits are reloaded" : "Edits wait" })
            .waitFor();
    }

    async rowAction(row: RegExp, action: string): Promise<void> {
        await this.sidebarRow(row).hover();
        await this.sidebarRow(row).getByRole("button", { name: action }).click();
    }

    /** Runs the build task, of one folder if there are several, and waits for its end. */
    async build(folder?: string): Promise<void> {
        await this.command("Tasks: Run Task");
        await this.choice(new RegExp(`^build.*${folder ?? ""}`)).click();
        await this.page.locator(".xterm-rows", { hasText: /build succeeded\s*$/ }).waitFor();
    }

    /** Opens a file with the cursor before `text`. */
    async goTo(file: string, text: string): Promise<void> {
        const { line, column } = this.find(file, text);
        await this.ask(`${file}:${line}:${column}`);
        await this.choice(basename(file)).click();
        await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="${basename(file)}"]`).waitFor();
        await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line}, Col ${column}` }).waitFor();
    }

    /** Types over the first `before` in a file. Both texts are within one line. */
    async type(file: string, before: string, after: string): Promise<void> {
        await this.goTo(file, before);
        for (let i = 0; i < before.length; i++) {
            await this.press("Shift+ArrowRight");
        }
        await this.page.keyboard.insertText(after);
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

    async pressButton(notification: string | RegExp, button: string): Promise<void> {
        await this.notification(notification).getByRole("button", { name: button, exact: true }).click();
    }

    async resume(): Promise<void> {
        await this.page.locator(".debug-toolbar .codicon-debug-continue").click();
    }

    async stopGame(): Promise<void> {
        await this.page.locator(".debug-toolbar").locator(".codicon-debug-stop, .codicon-debug-disconnect").click();
    }

    private async ask(query: string): Promise<void> {
        await this.press("F1");
        await this.page.locator(".quick-input-box input:focus").fill(query);
    }

    private text(file: string): string {
        return this.unsaved.get(file) ?? readFileSync(file, "utf8");
    }

    private find(file: string, text: string): { line: number; column: number } {
        const offset = this.text(file).indexOf(text);
        assert.ok(offset >= 0, `${file} does not hold ${text}`);
        const lines = this.text(file).slice(0, offset).split("\n");
        return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
    }
}
