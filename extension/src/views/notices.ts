/**
 * The few outcomes that deserve a notification: a refusal, which also gets Restart as a quick fix; what a reload did to
 * the game's data; and what keeps a game from reloading. Saving a refused edit again does not repeat its notification.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { restartButton } from "../launch/restart";
import { notify, showProblems } from "../messages";
import type { Diagnostic, GameEvent } from "../protocol";
import { diagnosticSource } from "./diagnostics";

export class Notices implements vscode.Disposable, vscode.CodeActionProvider {
    /** The messages of the refusals and notices that each game has shown. */
    private readonly refusals = new WeakMap<Game, Set<string>>();
    private readonly notices = new WeakMap<Game, Set<string>>();
    private readonly subscriptions: vscode.Disposable;

    constructor(private readonly games: Games) {
        this.subscriptions = vscode.Disposable.from(
            games.onEvent(({ game, event }) => this.hear(game, event)),
            vscode.languages.registerCodeActionsProvider({ scheme: "file" }, this, {
                providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
            }),
        );
    }

    provideCodeActions(_document: unknown, _range: unknown, context: vscode.CodeActionContext): vscode.CodeAction[] {
        return this.games.all.flatMap((game) => {
            const refused = context.diagnostics.filter(
                ({ source, message }) => source === diagnosticSource && this.refusals.get(game)?.has(message),
            );
            if (refused.length === 0) {
                return [];
            }
            const action = new vscode.CodeAction(`Restart ${game.name} with this edit`, vscode.CodeActionKind.QuickFix);
            action.diagnostics = refused;
            action.command = restartButton(game);
            return [action];
        });
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private hear(game: Game, event: GameEvent): void {
        if (event.event === "refused") {
            const errors = event.diagnostics.filter(({ severity }) => severity === "error");
            const [first] = firstSeen(this.refusals, game, errors);
            if (first) {
                notify("warning", `Not reloaded: ${first.message}`, restartButton(game), showProblems);
            }
        } else if (event.event === "notice") {
            const serious = event.diagnostics.filter(({ severity }) => severity !== "info");
            const [first] = firstSeen(this.notices, game, serious);
            if (first) {
                notify("warning", first.message, showProblems);
            }
        } else if (event.event === "reloaded" && event.message) {
            notify("info", event.message);
        }
    }
}

/** Remembers the diagnostics' messages, and returns those that were new. */
function firstSeen(memory: WeakMap<Game, Set<string>>, game: Game, diagnostics: Diagnostic[]): Diagnostic[] {
    const seen = memory.get(game) ?? new Set<string>();
    memory.set(game, seen);
    const fresh = diagnostics.filter(({ message }) => !seen.has(message));
    fresh.forEach(({ message }) => seen.add(message));
    return fresh;
}
