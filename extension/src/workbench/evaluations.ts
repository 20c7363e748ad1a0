/**
 * Runs code in a game, and tells how that went. What the code prints reaches the debug console through Graft, and a
 * snippet's errors reach Problems through the status; this adds the line that closes a run, and a notification if it
 * failed. Snippets that the game or a terminal asks for are told of in the same way.
 */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { notify, showProblems } from "../messages";
import type { Evaluated, Requests } from "../protocol";
import { milliseconds } from "../text";

/** By the code of the error: what became of code that had begun to run. */
const endings: Partial<Record<string, string>> = { crash: "crashed", "snippet-timeout": "did not finish" };

function report(game: Game, name: string, { ran, ms, value, files, diagnostics }: Evaluated): void {
    if (ran) {
        game.adapter.print("console", `${name} ran in ${milliseconds(ms)}${value ? ` and returned ${value}` : ""}`);
        return;
    }
    const error = diagnostics.find(({ severity }) => severity === "error");
    const outcome = endings[error?.code ?? ""] ?? "did not run";
    const message = `${name} ${outcome}: ${error?.message ?? "Graft gave no reason."}`;
    game.adapter.print("stderr", message);
    notify("error", message, ...(files.length > 0 ? [showProblems] : []));
}

export class Evaluations implements vscode.Disposable {
    /** What to call each text that is on its way, by its id. Others are lines of the console, which answers itself. */
    private readonly names = new WeakMap<Game, Map<number, string>>();
    private readonly subscription: vscode.Disposable;

    constructor(games: Games) {
        this.subscription = games.onEvent(({ game, event }) => {
            if (event.event === "evaluated") {
                // The answer with the id may have come in the same read, and not have been taken yet.
                setImmediate(() => this.finish(game, event));
            }
        });
    }

    async run(game: Game, name: string, code: Requests["graft/eval"]["arguments"]): Promise<void> {
        const { id } = await game.request("graft/eval", code);
        this.names.set(game, (this.names.get(game) ?? new Map<number, string>()).set(id, name));
        await vscode.commands.executeCommand("workbench.panel.repl.view.focus", { preserveFocus: true });
    }

    dispose(): void {
        this.subscription.dispose();
    }

    private finish(game: Game, event: Evaluated): void {
        const [file] = event.files;
        const name = this.names.get(game)?.get(event.id) ?? (file && basename(file));
        this.names.get(game)?.delete(event.id);
        if (name) {
            report(game, name, event);
        }
    }
}
