/**
 * The few outcomes that deserve a notification: a refusal, which also gets Restart as a quick fix; what a reload did to
 * the game's data; and what keeps a game from starting or reloading. Saving a refused edit again does not repeat its
 * notification, unless it was taken back in between.
 */

import * as vscode from "vscode";
import { type Game, type Games, isStaleness } from "../games";
import { fixFor } from "../launch/fixes";
import { buildAndReloadButton, restartButton } from "../launch/restart";
import { notify, showProblems } from "../messages";
import type { Diagnostic, GameEvent } from "../protocol";
import { diagnosticSource } from "./diagnostics";
import { RefusalNotifications } from "./refusals";

export class Notices implements vscode.Disposable, vscode.CodeActionProvider {
    /** The messages of the refusals and notices that each game has shown. */
    private readonly refusals = new WeakMap<Game, Set<string>>();
    private readonly notices = new WeakMap<Game, Set<string>>();
    /** The games whose last save went in, or changed nothing. Their next status tells which refusals are over. */
    private readonly settled = new WeakMap<Game, "reloaded" | "unchanged">();
    private readonly shown = new RefusalNotifications();
    private readonly subscriptions: vscode.Disposable;

    constructor(private readonly games: Games) {
        this.subscriptions = vscode.Disposable.from(
            games.onEvent(({ game, event }) => this.hear(game, event)),
            games.onDidEnd((game) => this.shown.end(game)),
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
                void this.shown.show(game, first.message);
            }
        } else if (event.event === "notice") {
            this.tellOfNotice(game, event.diagnostics);
        } else if (event.event === "failed" && game.launchErrors.length > 0) {
            notify("error", `${game.name} did not start. ${event.message ?? ""}`, showProblems);
        } else if (event.event === "failed") {
            const generated = event.diagnostics.filter(({ code }) => code === "generated-file");
            if (firstSeen(this.notices, game, generated).length > 0) {
                const message = "The file that failed includes one that the build generates, which may be out of date.";
                notify("info", message, buildAndReloadButton(game), showProblems);
            }
        } else if (event.event === "reloaded" && event.message) {
            notify("info", event.message);
        }
        this.forgetWhatIsOver(game, event);
    }

    private tellOfNotice(game: Game, diagnostics: Diagnostic[]): void {
        const serious = diagnostics.filter(({ severity }) => severity !== "info");
        const [first] = firstSeen(this.notices, game, serious);
        if (!first) {
            return;
        }
        const fix = fixFor(first, game.session.workspaceFolder, game.launch);
        const other = isStaleness(first) ? { title: "Reload Now", command: "graft.reload" } : showProblems;
        notify("warning", first.message, ...(fix ? [fix] : []), other);
    }

    private forgetWhatIsOver(game: Game, event: GameEvent): void {
        if (event.event === "restarting") {
            this.refusals.delete(game);
            this.notices.delete(game);
            this.shown.end(game);
        } else if (event.event === "unchanged" || event.event === "reloaded") {
            this.settled.set(game, event.event);
        } else if (event.event === "status" && this.settled.has(game)) {
            const holding = new Set(event.diagnostics.map(({ message }) => message));
            for (const seen of [this.refusals.get(game), this.notices.get(game)]) {
                seen?.forEach((message) => holding.has(message) || seen.delete(message));
            }
            // An edit that no longer compiles has lost its refusal too, but is not in.
            if (!this.refusals.get(game)?.size && event.modules.every(({ state }) => state !== "failed")) {
                const wentIn = this.settled.get(game) === "reloaded";
                this.shown.end(game, wentIn ? "the saved code runs" : "the edit is taken back");
            }
            this.settled.delete(game);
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
