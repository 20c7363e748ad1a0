/**
 * Tells each game which files were saved, as far as its `graft.trigger` allows, and offers Reload Now.
 * Every game hears of every file, because only Graft knows what a game includes and which assets it watches.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { describeError, registerCommand } from "../messages";
import { isSource } from "../paths";
import { setting } from "../settings";
import { type Save, SaveBatch } from "./batch";
import { Writes } from "./writes";

function unsavedFiles(): vscode.TextDocument[] {
    return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === "file");
}

function isFormattedOnSave(document: vscode.TextDocument): boolean {
    const editor = vscode.workspace.getConfiguration("editor", document);
    return editor.get("formatOnSave") === true || Object.keys(editor.get("codeActionsOnSave") ?? {}).length > 0;
}

function triggers(game: Game, { explicit }: Save): boolean {
    const trigger = setting("trigger", game.session.workspaceFolder);
    return trigger === "autoSave" || (trigger === "save" && explicit);
}

export class Saves implements vscode.Disposable {
    private readonly batch = new SaveBatch((saves) => this.send(saves));
    private readonly writes = new Writes((file) => this.finish(file));
    /** The files whose save has begun, and that the editor still calls unsaved. */
    private readonly begun = new Set<string>();
    /** The saved files that the trigger has kept from each game. */
    private readonly withheld = new WeakMap<Game, Set<string>>();
    private readonly subscriptions: vscode.Disposable;

    constructor(
        private readonly games: Games,
        private readonly log: vscode.LogOutputChannel,
    ) {
        this.subscriptions = vscode.Disposable.from(
            this.batch,
            this.writes,
            vscode.workspace.onWillSaveTextDocument((event) => this.begin(event)),
            vscode.workspace.onDidSaveTextDocument(({ uri }) => {
                if (uri.scheme === "file") {
                    this.writes.confirm(uri.fsPath);
                    this.begun.delete(uri.fsPath);
                }
            }),
            registerCommand("graft.reload", () => this.reload(false)),
            registerCommand("graft.reloadAll", () => this.reload(true)),
        );
    }

    /** Saves the document, and has the game take it whatever the trigger is. Later requests come after that. */
    async deliver(game: Game, document: vscode.TextDocument): Promise<void> {
        if (document.isDirty && !(await document.save())) {
            throw new Error(`${vscode.workspace.asRelativePath(document.uri)} could not be saved.`);
        }
        this.batch.flush();
        if (this.withheld.get(game)?.delete(document.uri.fsPath)) {
            await game.request("graft/saved", { files: [document.uri.fsPath] });
        }
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    /** With `watch`, Graft sees the write itself. */
    private get listeners(): Game[] {
        return this.games.all.filter(({ session }) => session.configuration.watch !== true);
    }

    private begin({ document, reason }: vscode.TextDocumentWillSaveEvent): void {
        if (document.uri.scheme !== "file" || this.listeners.length === 0) {
            return;
        }
        const save = { file: document.uri.fsPath, explicit: reason === vscode.TextDocumentSaveReason.Manual };
        this.log.debug(`Saving: ${save.file}`);
        this.begun.add(save.file);
        this.batch.announce(save.file, save.explicit);
        this.writes.expect(save.file, () => document.getText());
        // Graft watches assets itself, and must keep this one for the code that is saved with it.
        for (const game of this.listeners.filter((each) => triggers(each, save))) {
            this.tell(game, "graft/saving", [save.file]);
        }
    }

    private finish(file: string): void {
        const others = unsavedFiles().filter(({ uri }) => uri.fsPath !== file && !this.begun.has(uri.fsPath));
        this.batch.finish(file, others.some(isFormattedOnSave));
    }

    private send(saves: Save[]): void {
        for (const game of this.listeners) {
            const withheld = this.withheld.get(game) ?? new Set<string>();
            this.withheld.set(game, withheld);
            saves.forEach((save) => (triggers(game, save) ? withheld.delete(save.file) : withheld.add(save.file)));
            const files = saves.map(({ file }) => file).filter((file) => !withheld.has(file));
            if (files.length > 0) {
                this.tell(game, "graft/saved", files);
                this.log.debug(`Saved: ${files.join(", ")}`);
            }
        }
    }

    private tell(game: Game, request: "graft/saving" | "graft/saved", files: string[]): void {
        game.request(request, { files }).catch((error: unknown) => this.log.warn(describeError(error)));
    }

    private async reload(all: boolean): Promise<void> {
        const ready = this.games.requireReady();
        const sources = unsavedFiles().filter(isSource);
        await Promise.all(sources.map((document) => document.save()));
        ready.forEach((game) => this.withheld.delete(game));
        await Promise.all(ready.map((game) => game.request("graft/reload", { all })));
    }
}
