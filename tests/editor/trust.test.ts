/** Nothing of Graft runs until the user trusts the workspace. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "./support/editor";
import { Sandbox } from "./support/sandbox";

test("the extension is off in an untrusted workspace", async (context) => {
    const sandbox = new Sandbox(context);
    const editor = await Editor.open(sandbox, sandbox.copySample("minimal"), { askForTrust: true });
    await editor.page.getByRole("button", { name: "No, I don't trust the authors" }).click();
    await editor.goTo(sandbox.path("minimal/main.c"), "int main");
    await editor.press("F5");
    const question = editor.page.locator(".monaco-dialog-box", { hasText: "Debugging executes" });
    await question.waitFor();
    assert.equal(await editor.activity("Graft").count(), 0);
    assert.ok(!existsSync(sandbox.path("home/.local/share/graft")), "the extension has not been activated");
    assert.ok(!existsSync(sandbox.path("minimal/build")));

    await question.getByRole("button", { name: /^Trust/ }).click();
    await editor.activity("Graft").waitFor();
});
