/** The ways to start a game, with two of them in a multi-root workspace. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "./support/editor";
import { buildTask, writeGame } from "./support/game";
import type { Reports } from "./support/reports";
import { Sandbox } from "./support/sandbox";
import { steps } from "./support/story";

interface Stage {
    sandbox: Sandbox;
    editor: Editor;
    client: Reports;
    server: Reports;
}

function writeFolder(sandbox: Sandbox, name: string, flags: string[], launch: object): Reports {
    const program = `\${workspaceFolder}/${name}`;
    sandbox.write(`${name}/.vscode/launch.json`, {
        configurations: [{ type: "graft", request: "launch", name, program, preLaunchTask: "build", ...launch }],
    });
    sandbox.write(`${name}/.vscode/tasks.json`, buildTask(...flags));
    sandbox.write(`${name}/.vscode/settings.json`, {
        "graft.compiler": "cc",
        "graft.flags": ["-g", `-I${sandbox.path("home/.local/share/graft/vscode/include")}`, ...flags],
    });
    return writeGame(sandbox, name, name);
}

async function openBoth(sandbox: Sandbox): Promise<Stage> {
    const client = writeFolder(sandbox, "client", ["-O2"], {});
    const server = writeFolder(sandbox, "server", [], { runInTerminal: true });
    sandbox.write("both.code-workspace", { folders: [{ path: "client" }, { path: "server" }] });
    const editor = await Editor.open(sandbox, sandbox.path("both.code-workspace"));
    return { sandbox, editor, client, server };
}

function isTraced(pid: string | undefined): boolean {
    return !/^TracerPid:\s*0$/m.test(readFileSync(`/proc/${pid ?? ""}/status`, "utf8"));
}

async function startBoth({ sandbox, editor, client, server }: Stage): Promise<void> {
    await editor.goTo(sandbox.path("client/main.c"), "int main");
    await editor.press("F9"); // which must not stop it
    await editor.press("Control+F5");
    await editor.status("Graft: ready").waitFor();
    await client.next();

    await editor.command("Debug: Select and Start Debugging");
    await editor.choose(/^server/);
    await editor.status("server: ready").waitFor();
    const { pid, terminal } = await server.next();
    assert.ok(isTraced(pid));
    assert.equal(terminal, "1");
}

async function editEach({ sandbox, editor, client, server }: Stage): Promise<void> {
    await editor.edit(sandbox.path("client/level.c"), "return 1", "return 2");
    await client.next(({ level }) => level === "2");
    await editor.edit(sandbox.path("server/frame.c"), '"one"', "oops");
    await editor.status("server: failed").waitFor();
    await editor.status("client: reloaded").waitFor();
    await editor.showSidebar();
    await editor.sidebarRow(/^server\s*failed/).waitFor();
    await editor.sidebarRow(/^client\s*live · gen 1/).waitFor();
    await editor.screenshot("two-games");

    await editor.edit(sandbox.path("server/frame.c"), "oops", '"two"');
    assert.equal((await server.next(({ word }) => word === "two")).level, "1");
    assert.equal((await client.next()).word, "one");
}

async function deoptimize({ sandbox, editor, client }: Stage): Promise<void> {
    assert.equal((await client.next()).optimized, "1");
    await editor.goTo(sandbox.path("client/frame.c"), "void frame");
    await editor.command("Graft: Deoptimize This File");
    await client.next(({ optimized }) => optimized === "0");
    await editor.command("Graft: Optimize This File Again");
    await client.next(({ optimized }) => optimized === "1");
}

async function attach({ sandbox, editor, server }: Stage): Promise<void> {
    // Until the toolbar lists only one session, Stop may still mean the game that is ending.
    const second = editor.page.locator(".debug-toolbar select option").nth(1);
    await second.waitFor({ state: "attached" });
    await editor.stopGame();
    await second.waitFor({ state: "detached" });
    await editor.status("Graft:").waitFor();
    await editor.stopGame();
    await editor.status("Graft:").waitFor({ state: "detached" });

    const PATH = `${sandbox.path("home/.local/share/graft/vscode/bin")}:${process.env.PATH ?? ""}`;
    execFileSync("./build", { cwd: sandbox.path("server"), env: { ...process.env, PATH } });
    const game = sandbox.start(sandbox.path("server/server"), [], { cwd: sandbox.path("server") });
    await server.next(({ pid }) => pid === String(game.pid));
    await editor.command("Graft: Attach to a Running Game");
    await editor.choose("server");
    await editor.findGame(sandbox.path("server/server"));
    await editor.choose(sandbox.path("server/server"));
    await editor.status("Graft: ready").waitFor();
    await editor.edit(sandbox.path("server/frame.c"), '"two"', '"three"');
    assert.ok(isTraced((await server.next(({ word }) => word === "three")).pid));

    await editor.stopGame();
    await editor.status("Graft:").waitFor({ state: "detached" });
    assert.equal((await server.next()).word, "three");
}

test("two games in VS Code", async (context) => {
    const stage = await openBoth(new Sandbox(context));
    const step = steps(context, stage.editor);
    await step("one runs without debugging, and one in the integrated terminal", () => startBoth(stage));
    await step("each takes its own edits", () => editEach(stage));
    await step("a file is deoptimized, and optimized again", () => deoptimize(stage));
    await step("a running game is picked, attached to, and left running", () => attach(stage));
});
