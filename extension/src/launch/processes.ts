/** The process picker for `attach`. It lists the user's processes that have Graft's runtime loaded. */

import { readdir, readFile, readlink } from "node:fs/promises";
import { basename } from "node:path";
import * as vscode from "vscode";
import { registerCommand, Trouble } from "../messages";
import { withoutIcons } from "../text";

/** Graft itself maps the runtime too, but only to read it. */
const runtimeCode = /^\S+ r.xp .*\/libgraft\.so/m;

interface ProcessItem extends vscode.QuickPickItem {
    pid: string;
}

export async function programOf(pid: number | string): Promise<string> {
    try {
        return (await readlink(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, "");
    } catch {
        throw new Trouble(`No process of yours has the id ${pid}. Leave "pid" out to pick a game from a list.`);
    }
}

async function describeGame(pid: string): Promise<ProcessItem | undefined> {
    try {
        if (!runtimeCode.test(await readFile(`/proc/${pid}/maps`, "latin1"))) {
            return undefined;
        }
        const commandLine = (await readFile(`/proc/${pid}/cmdline`, "utf8")).replaceAll("\0", " ");
        const label = withoutIcons(basename(await programOf(pid)));
        return { pid, label, description: pid, detail: withoutIcons(commandLine) };
    } catch {
        return undefined; // it has ended, or is another user's
    }
}

/** Returns a process id, or nothing if the user cancels. */
export async function pickProcess(): Promise<string | undefined> {
    const games = [];
    for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
        const game = await describeGame(pid);
        if (game) {
            games.push(game);
        }
    }
    if (games.length === 0) {
        throw new Trouble(
            "No running game has Graft's runtime. Start one that links it, or start it with `graft run`.",
        );
    }
    games.sort((a, b) => Number(b.pid) - Number(a.pid));
    const picked = await vscode.window.showQuickPick(games, {
        placeHolder: "The game to attach to",
        matchOnDescription: true,
        matchOnDetail: true,
    });
    return picked?.pid;
}

export function registerAttach(): vscode.Disposable {
    return vscode.Disposable.from(
        registerCommand("graft.pickProcess", pickProcess),
        registerCommand("graft.attach", async () => {
            const folders = vscode.workspace.workspaceFolders ?? [];
            const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0];
            if (folder || folders.length === 0) {
                await vscode.debug.startDebugging(folder, { type: "graft", request: "attach", name: "Graft: attach" });
            }
        }),
    );
}
