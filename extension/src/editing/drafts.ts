/**
 * Sends a source's text ahead of its save, so that Graft can prepare it: when the file is opened or becomes active,
 * when typing pauses, and as the save begins. Nothing of a draft is shown or applied.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { describeError } from "../messages";
import { isSource } from "../paths";
import { setting } from "../settings";

const typingPauseMs = 300;
/** A larger file is generated or amalgamated, and not worth sending at each pause. */
const maxCharacters = 2_000_000;

export class Drafts implements vscode.Disposable {
    /** The version of each document that a game has been sent. */
    private readonly sent = new WeakMap<Game, WeakMap<vscode.TextDocument, number>>();
    private readonly typedIn = new Set<vscode.TextDocument>();
    private pause: NodeJS.Timeout | undefined;
    private readonly subscriptions: vscode.Disposable;

    constructor(
        private readonly games: Games,
        private readonly log: vscode.LogOutputChannel,
    ) {
        this.subscriptions = vscode.Disposable.from(
            vscode.window.onDidChangeVisibleTextEditors(() => this.sendVisible(games.ready)),
            vscode.window.onDidChangeActiveTextEditor(() => this.sendVisible(games.ready)),
            vscode.workspace.onDidChangeTextDocument(({ document }) => this.typed(document)),
            vscode.workspace.onWillSaveTextDocument(({ document }) => this.send(document, games.ready)),
            games.onEvent(({ game, event }) => {
                if (event.event === "ready") {
                    this.sendVisible([game]);
                }
            }),
        );
    }

    dispose(): void {
        clearTimeout(this.pause);
        this.subscriptions.dispose();
    }

    private typed(document: vscode.TextDocument): void {
        if (!isSource(document) || this.games.ready.length === 0) {
            return;
        }
        this.typedIn.add(document);
        clearTimeout(this.pause);
        this.pause = setTimeout(() => {
            this.typedIn.forEach((each) => this.send(each, this.games.ready));
            this.typedIn.clear();
        }, typingPauseMs);
    }

    private sendVisible(games: Game[]): void {
        vscode.window.visibleTextEditors.forEach(({ document }) => this.send(document, games));
    }

    private send(document: vscode.TextDocument, games: Game[]): void {
        if (!isSource(document) || document.isClosed) {
            return;
        }
        for (const game of games) {
            const versions = this.sent.get(game) ?? new WeakMap<vscode.TextDocument, number>();
            if (!setting("drafts", game.session.workspaceFolder) || versions.get(document) === document.version) {
                continue;
            }
            this.sent.set(game, versions.set(document, document.version));
            const draft = { file: document.uri.fsPath, text: document.getText() };
            if (draft.text.length <= maxCharacters) {
                this.log.debug(`Draft: ${draft.file}`);
                game.request("graft/draft", draft).catch((error: unknown) => this.log.debug(describeError(error)));
            }
        }
    }
}
