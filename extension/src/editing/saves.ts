/**
 * Tells each game which files were saved, as far as its `graft.trigger` allows, and offers Reload Now.
 * Every game hears of every file, because only Graft knows what a game includes.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { describeError, registerCommand } from "../messages";
import { isSource } from "../paths";
import { setting } from "../settings";
import { type Save, SaveBatch } from "./batch";

function unsavedSources(): vscode.TextDocument[] {
    return vscode.workspace.textDocuments.filter((document) => document.isDirty && isSource(document));
}

function triggeringFiles(game: Game, saves: Save[]): string[] {
    // With `watch`, Graft sees the write itself.
    if (game.session.configuration.watch === true) {
        return [];
    }
    const trigger = setting("trigger", game.session.workspaceFolder);
    return saves
        .filter(({ explicit }) => trigger === "autoSave" || (trigger === "save" && explicit))
        .map(({ file }) => file);
}

async function reload(games: Games, all: boolean): Promise<void> {
    const ready = games.requireReady();
    await Promise.all(unsavedSources().map((document) => document.save()));
    await Promise.all(ready.map((game) => game.request("graft/reload", { all })));
}

export function registerSaves(games: Games, log: vscode.LogOutputChannel): vscode.Disposable {
    const batch = new SaveBatch((saves) => {
        for (const game of games.all) {
            const files = triggeringFiles(game, saves);
            if (files.length > 0) {
                log.debug(`Saved: ${files.join(", ")}`);
                game.request("graft/saved", { files }).catch((error: unknown) => log.warn(describeError(error)));
            }
        }
    });
    return vscode.Disposable.from(
        batch,
        vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
            if (document.uri.scheme === "file") {
                batch.announce(document.uri.fsPath, reason === vscode.TextDocumentSaveReason.Manual);
            }
        }),
        vscode.workspace.onDidSaveTextDocument((document) => {
            if (document.uri.scheme === "file") {
                batch.finish(document.uri.fsPath, unsavedSources().length > 0);
            }
        }),
        registerCommand("graft.reload", () => reload(games, false)),
        registerCommand("graft.reloadAll", () => reload(games, true)),
    );
}
