/** The first F5 in a folder. Nothing of Graft runs until the user trusts it. */

import assert from "node:assert/strict";
import { copyFileSync, existsSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "./support/editor";
import { writeGame } from "./support/game";
import { Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

async function askForTrust(sandbox: Sandbox, editor: Editor): Promise<void> {
    await editor.click(editor.page.getByRole("button", { name: "No, I don't trust the authors" }));
    await editor.goTo(sandbox.path("game/main.c"), "int main");
    await editor.press("F5");
    const question = editor.page.locator(".monaco-dialog-box", { hasText: "Debugging executes" });
    await question.waitFor();
    assert.equal(await editor.activity("Graft").count(), 0);
    assert.ok(!existsSync(sandbox.path("home/.local/share/graft")), "the extension has not been activated");
    await editor.click(question.getByRole("button", { name: "Cancel" }));

    await editor.command("Workspaces: Manage Workspace Trust");
    await editor.click(editor.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust\b/ }));
    await editor.activity("Graft").waitFor();
}

async function generateLaunch(sandbox: Sandbox, editor: Editor): Promise<void> {
    await editor.goTo(sandbox.path("game/main.c"), "int main");
    await editor.graftActivated();
    await editor.press("F5");
    await editor.page.locator(".view-line", { hasText: '"${workspaceFolder}/built"' }).waitFor();
    await editor.command("Graft: Get Started");
    await editor.page.getByText("Build with Graft's flags").first().waitFor();
    await editor.screenshot("walkthrough");
}

test("a new folder in VS Code", async (context) => {
    const sandbox = new Sandbox(context);
    writeGame(sandbox, "game");
    copyFileSync("/bin/true", sandbox.path("game/built"));
    const editor = await Editor.open(sandbox, sandbox.path("game"), { askForTrust: true });
    const step = steps(context, editor);
    await step("the extension is off until the folder is trusted", () => askForTrust(sandbox, editor));
    await step("F5 writes a launch.json for the program that is built", () => generateLaunch(sandbox, editor));
});
