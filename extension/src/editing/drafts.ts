/**
 * Sends a source's text ahead of its save, so that Graft can prepare it: when the file is opened, when typing pauses,
 * and as the save begins. Nothing of a draft is shown or applied.
 *
 * A text that equals the file's, as after opening or reverting it, has Graft build the file's preamble and drop any
 * earlier draft. A draft is also withdrawn when its document is closed, or when `graft.drafts` is turned off.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { describeError } from "../messages";
import { isSource } from "../paths";
import { setting } from "../settings";
import { isSnippet } from "../workbench/snippets";

/** About the gap between two keys of steady typing, and less than the reach for Ctrl+S. */
const typingPauseMs = 150;
/** A larger file is generated or amalgamated, and not worth sending at each pause. */
const maxCharacters = 1_000_000;

function wantedText(game: Game, document: vscode.TextDocument): string | null {
    if (document.isClosed || !isSource(document) || !setting("drafts", game.session.workspaceFolder)) {
        return null;
    }
    const text = document.getText();
    return text.length > maxCharacters || isSnippet(document) ? null : text;
}

export class Drafts implements vscode.Disposable {
    /** The version of each document that a game holds. */
    private readonly held = new WeakMap<Game, WeakMap<vscode.TextDocument, number>>();
    private readonly typedIn = new Set<vscode.TextDocument>();
    private pause: NodeJS.Timeout | undefined;
    private readonly subscriptions: vscode.Disposable;

    constructor(
        private readonly games: Games,
        private readonly log: vscode.LogOutputChannel,
    ) {
        this.subscriptions = vscode.Disposable.from(
            vscode.window.onDidChangeVisibleTextEditors(() => this.updateAll()),
            vscode.workspace.onDidChangeTextDocument(({ document }) => this.typed(document)),
            vscode.workspace.onWillSaveTextDocument(({ document }) => this.update(document)),
            vscode.workspace.onDidCloseTextDocument((document) => this.update(document)),
            vscode.workspace.onDidChangeConfiguration((change) => {
                if (change.affectsConfiguration("graft.drafts")) {
                    this.updateAll();
                }
            }),
            games.onEvent(({ game, event }) => {
                if (event.event === "ready") {
                    this.held.set(game, new WeakMap());
                    this.updateAll();
                }
            }),
        );
    }

    dispose(): void {
        clearTimeout(this.pause);
        this.subscriptions.dispose();
    }

    private typed(document: vscode.TextDocument): void {
        if (!isSource(document) || this.games.all.length === 0) {
            return;
        }
        this.typedIn.add(document);
        clearTimeout(this.pause);
        this.pause = setTimeout(() => {
            this.typedIn.forEach((each) => this.update(each));
            this.typedIn.clear();
        }, typingPauseMs);
    }

    private updateAll(): void {
        vscode.workspace.textDocuments.forEach((document) => this.update(document));
    }

    /** Other extensions open documents that the user never sees. Those need no preamble. */
    private update(document: vscode.TextDocument): void {
        const inUse = document.isDirty || vscode.window.visibleTextEditors.some((each) => each.document === document);
        for (const game of this.games.all) {
            const versions = this.held.get(game);
            if (!versions || !(inUse || versions.has(document))) {
                continue;
            }
            const text = wantedText(game, document);
            if (text === null && versions.delete(document)) {
                this.send(game, document, null);
            } else if (text !== null && versions.get(document) !== document.version) {
                versions.set(document, document.version);
                this.send(game, document, text);
            }
        }
    }

    private send(game: Game, { uri }: vscode.TextDocument, text: string | null): void {
        game.request("graft/draft", { file: uri.fsPath, text }).catch((error: unknown) =>
            this.log.debug(describeError(error)),
        );
        this.log.debug(`${text === null ? "Draft withdrawn" : "Draft"}: ${uri.fsPath}`);
    }
}
