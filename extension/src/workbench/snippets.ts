/**
 * Run Snippet, and the two choices that go with it: the file in whose scope a snippet runs, and whether each save runs
 * it. The workspace remembers both for each snippet.
 */

import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { registerCommand, showError, Trouble } from "../messages";
import { editorUri, isSource } from "../paths";
import { setting } from "../settings";
import { withoutIcons } from "../text";
import type { Evaluations } from "./evaluations";
import { findSnippetEntry } from "./functions";

interface Choices {
    scope?: string;
    runOnSave?: boolean;
}

export function isSnippet(document: vscode.TextDocument): boolean {
    return isSource(document) && findSnippetEntry(document.getText()) !== undefined;
}

/** The snippet of a CodeLens or a menu, or else the one being edited. */
async function requireSnippet(uri: vscode.Uri | undefined): Promise<vscode.TextDocument> {
    const document = uri ? await vscode.workspace.openTextDocument(uri) : vscode.window.activeTextEditor?.document;
    if (document?.isUntitled) {
        throw new Trouble("Save the snippet first, under a name such as wave.snippet.c.", {
            title: "Save As",
            command: "workbench.action.files.saveAs",
        });
    }
    if (!document || !isSnippet(document)) {
        throw new Trouble("Open a snippet first: a C or C++ file that defines void snippet(void *context).");
    }
    return document;
}

function scopeChoices(game: Game): (vscode.QuickPickItem & { scope?: string })[] {
    const units = [...new Set(game.units)].sort().map((scope) => ({
        label: withoutIcons(basename(scope)),
        description: withoutIcons(dirname(vscode.workspace.asRelativePath(editorUri(scope))).replace(/^\.$/, "")),
        scope,
    }));
    return [{ label: "Global", description: "only what the snippet includes or declares" }, ...units];
}

export class Snippets implements vscode.Disposable {
    private readonly changed = new vscode.EventEmitter<void>();
    /** The snippets that are being saved by the editor on its own, or in order to be run. */
    private readonly autoSaved = new WeakSet<vscode.TextDocument>();
    private readonly starting = new WeakSet<vscode.TextDocument>();
    private readonly subscriptions: vscode.Disposable;

    readonly onDidChangeChoices = this.changed.event;

    constructor(
        private readonly games: Games,
        private readonly evaluations: Evaluations,
        private readonly memory: vscode.Memento,
    ) {
        const command = (id: string, run: (document: vscode.TextDocument) => Promise<void>) =>
            registerCommand(id, async (uri?: vscode.Uri) => run(await requireSnippet(uri)));
        this.subscriptions = vscode.Disposable.from(
            this.changed,
            command("graft.runSnippet", (document) => this.run(document)),
            command("graft.chooseSnippetScope", (document) => this.chooseScope(document)),
            command("graft.toggleRunOnSave", ({ uri }) => this.choose(uri, { runOnSave: !this.runsOnSave(uri) })),
            vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
                if (reason !== vscode.TextDocumentSaveReason.Manual) {
                    this.autoSaved.add(document);
                }
            }),
            vscode.workspace.onDidSaveTextDocument((document) => this.saved(document)),
        );
    }

    scopeOf(uri: vscode.Uri): string | undefined {
        return this.choices(uri).scope;
    }

    runsOnSave(uri: vscode.Uri): boolean {
        return this.choices(uri).runOnSave ?? setting("runSnippetOnSave", vscode.workspace.getWorkspaceFolder(uri));
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private choices(uri: vscode.Uri): Choices {
        return this.memory.get<Choices>(`snippet ${uri.toString()}`, {});
    }

    private async choose(uri: vscode.Uri, choices: Choices): Promise<void> {
        await this.memory.update(`snippet ${uri.toString()}`, { ...this.choices(uri), ...choices });
        this.changed.fire();
    }

    private gameFor(uri: vscode.Uri): Game {
        const ready = this.games.requireReady();
        const scope = this.scopeOf(uri);
        return ready.find((game) => scope && game.hasUnit(scope)) ?? this.games.owner(uri) ?? ready[0];
    }

    private async chooseScope({ uri }: vscode.TextDocument): Promise<void> {
        const choice = await vscode.window.showQuickPick(scopeChoices(this.gameFor(uri)), {
            placeHolder: `The file whose includes and statics ${basename(uri.fsPath)} can use`,
            matchOnDescription: true,
        });
        if (choice) {
            await this.choose(uri, { scope: choice.scope });
        }
    }

    private async run(document: vscode.TextDocument): Promise<void> {
        const { uri } = document;
        const game = this.gameFor(uri);
        this.starting.add(document);
        const isSaved = !document.isDirty || (await document.save());
        this.starting.delete(document);
        if (isSaved) {
            await this.evaluations.run(game, basename(uri.fsPath), { file: uri.fsPath, scope: this.scopeOf(uri) });
        }
    }

    /** An auto save would run half a thought. */
    private saved(document: vscode.TextDocument): void {
        const isWanted = !this.autoSaved.delete(document) && !this.starting.has(document);
        if (isWanted && this.games.ready.length > 0 && this.runsOnSave(document.uri) && isSnippet(document)) {
            this.run(document).catch(showError);
        }
    }
}
