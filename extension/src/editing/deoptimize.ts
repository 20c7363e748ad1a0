/** Deoptimize This File: reloads one unit of an optimized game without optimization, so that it can be stepped through. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Games } from "../games";
import { registerCommand, Trouble } from "../messages";
import { realPath } from "../paths";

async function setDeoptimized(games: Games, uri: vscode.Uri | undefined, enabled: boolean): Promise<void> {
    const ready = games.requireReady();
    const path = (uri ?? vscode.window.activeTextEditor?.document.uri)?.fsPath;
    if (!path) {
        throw new Trouble("Open a source file of the game first.");
    }
    const file = realPath(path);
    const owners = ready.filter((game) => game.hasUnit(file));
    if (owners.length === 0) {
        throw new Trouble(
            `${basename(path)} is not a unit of a running game. For a header, choose a file that includes it.`,
        );
    }
    await Promise.all(owners.map((game) => game.request("graft/deoptimize", { file, enabled })));
}

export function registerDeoptimize(games: Games): vscode.Disposable {
    return vscode.Disposable.from(
        registerCommand("graft.deoptimize", (uri?: vscode.Uri) => setDeoptimized(games, uri, true)),
        registerCommand("graft.reoptimize", (uri?: vscode.Uri) => setDeoptimized(games, uri, false)),
    );
}
