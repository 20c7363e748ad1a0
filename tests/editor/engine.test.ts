/** The C++ sample's classes change while it runs, in a real VS Code. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "./support/editor";
import { Reports } from "./support/reports";
import { Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

test("the C++ sample in VS Code", async (context) => {
    const sandbox = new Sandbox(context);
    const folder = sandbox.copySample("engine");
    const header = join(folder, "engine.h");
    const reports = new Reports(sandbox.path("reports"));
    const change = (name: string, before: string, after: string) =>
        sandbox.write(`engine/${name}`, readFileSync(join(folder, name), "utf8").replace(before, after));
    change(".vscode/launch.json", '"args": []', '"args": ["--report"]');
    change("engine.cpp", "    if (argc > 1", '    std::setbuf(std::freopen("../reports", "a", stderr), nullptr);\n$&');
    const editor = await Editor.open(sandbox, folder, { environment: { SDL_VIDEODRIVER: "dummy" } });
    const step = steps(context, editor);

    await step("F5 starts it", async () => {
        await editor.goTo(header, "float x = 0");
        await editor.press("F5");
        await editor.status("Graft: ready").waitFor();
        await reports.next(({ drops }) => drops === "200x32");
    });
    await step("a member is added to a base class, and constructed in live objects", async () => {
        const before = await reports.next();
        await editor.edit(header, "y = 0;", 'y = 0; std::string nickname = "five!";');
        const after = await reports.next(({ drops }) => drops === "200x64");
        assert.ok(Number(after.frame) > Number(before.frame), "the same game goes on");
    });
    await step("a virtual is inserted, and live objects answer it", async () => {
        await editor.edit(
            header,
            "virtual ~Moving()",
            "virtual int charm() const { return int(nickname.size()); } virtual ~Moving()",
        );
        await editor.edit(header, "sizeof(Component)", "components.back().charm()");
        await reports.next(({ drops, planets }) => drops === "200x5" && planets === "7x5");
        await editor.expectProblems(0);
        await editor.screenshot("engine");
    });
    await step("Run Now calls a new function in a namespace, and shows its value", async () => {
        const probe = 'namespace probe { std::string greet() { return "hello"; } } int main';
        await editor.type(join(folder, "main.cpp"), "int main", probe);
        await editor.click(editor.page.locator('.codelens-decoration a[title*="probe::greet()"]'));
        await editor.consoleLine(/probe::greet\(\) ran in .* and returned "hello"/).waitFor();
        await editor.stopGame();
    });
});
