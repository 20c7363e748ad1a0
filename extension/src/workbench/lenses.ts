/** The CodeLenses: Run Snippet with its choices, and Run Now on each function that takes no parameters. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Saves } from "../editing/saves";
import type { Games } from "../games";
import { registerCommand } from "../messages";
import { setting } from "../settings";
import { withoutIcons } from "../text";
import type { Evaluations } from "./evaluations";
import { findFunctions, findSnippetEntry, type FunctionDefinition } from "./functions";
import type { Snippets } from "./snippets";

/** A larger file is generated or amalgamated, and not worth scanning as it is typed in. */
const maxCharacters = 1_000_000;

function lensAt(document: vscode.TextDocument, { offset }: FunctionDefinition, command: vscode.Command) {
    return new vscode.CodeLens(document.lineAt(document.positionAt(offset)).range, command);
}

export class Lenses implements vscode.CodeLensProvider, vscode.Disposable {
    private readonly changed = new vscode.EventEmitter<void>();
    private readonly subscriptions: vscode.Disposable;
    private shown = "";

    readonly onDidChangeCodeLenses = this.changed.event;

    constructor(
        private readonly games: Games,
        private readonly saves: Saves,
        private readonly snippets: Snippets,
        private readonly evaluations: Evaluations,
    ) {
        const sources = ["c", "cpp"].map((language) => ({ scheme: "file", language }));
        this.subscriptions = vscode.Disposable.from(
            this.changed,
            vscode.languages.registerCodeLensProvider(sources, this),
            registerCommand("graft.runNow", (uri: vscode.Uri, found: FunctionDefinition) => this.runNow(uri, found)),
            games.onDidChange(() => this.update()),
            snippets.onDidChangeChoices(() => this.changed.fire()),
            vscode.workspace.onDidChangeConfiguration((change) => {
                if (change.affectsConfiguration("graft")) {
                    this.changed.fire();
                }
            }),
        );
    }

    provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
        const text = document.getText();
        if (text.length > maxCharacters) {
            return [];
        }
        const entry = findSnippetEntry(text);
        if (entry) {
            return this.snippetCommands(document.uri).map((command) => lensAt(document, entry, command));
        }
        const game = this.games.owner(document.uri);
        if (!game || !setting("runNowLens", game.session.workspaceFolder)) {
            return [];
        }
        return findFunctions(text)
            .filter(({ name, parameters }) => parameters === "" && name !== "main")
            .map((found) =>
                lensAt(document, found, {
                    title: "$(play)\u00a0Run Now",
                    tooltip: `Call ${found.name}() once in the running game`,
                    command: "graft.runNow",
                    arguments: [document.uri, found],
                }),
            );
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private snippetCommands(uri: vscode.Uri): vscode.Command[] {
        const scope = this.snippets.scopeOf(uri);
        return [
            {
                title: "$(play)\u00a0Run Snippet",
                tooltip: "Run this file once in the running game",
                command: "graft.runSnippet",
            },
            {
                title: `Scope: ${scope ? withoutIcons(basename(scope)) : "global"}`,
                tooltip: "Choose a file whose includes and statics the snippet can use",
                command: "graft.chooseSnippetScope",
            },
            {
                title: `Run on Save: ${this.snippets.runsOnSave(uri) ? "on" : "off"}`,
                tooltip: "Whether each save of this file runs it",
                command: "graft.toggleRunOnSave",
            },
        ].map((command) => ({ ...command, arguments: [uri] }));
    }

    /** Graft holds the call until the save has gone in, and refuses it if the save can't. */
    private async runNow(uri: vscode.Uri, { name, returnsVoid }: FunctionDefinition): Promise<void> {
        const game = this.games.owner(uri) ?? this.games.requireReady()[0];
        await this.saves.deliver(game, await vscode.workspace.openTextDocument(uri));
        const call = `${name}()`;
        await this.evaluations.run(game, call, { text: returnsVoid ? `${call};` : call, scope: uri.fsPath });
    }

    private update(): void {
        const next = JSON.stringify(this.games.ready.map(({ session, units }) => [session.id, units.length]));
        if (next !== this.shown) {
            this.shown = next;
            this.changed.fire();
        }
    }
}
