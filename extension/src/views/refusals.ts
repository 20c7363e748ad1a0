/**
 * The notification of a refusal, and what becomes of it.
 *
 * An extension can't take a notification down. So when a refusal is over while its notification is still there, a
 * second one says so, and the first one's Restart button asks before it gives up the game's state.
 */

import type * as vscode from "vscode";
import type { Game } from "../games";
import { restartButton } from "../launch/restart";
import { ask, notify, press, showProblems } from "../messages";

export class RefusalNotifications {
    /** For each game, its notifications that are neither closed nor outdated. */
    private readonly standing = new WeakMap<Game, Set<vscode.Command>>();

    async show(game: Game, reason: string): Promise<void> {
        const restart = restartButton(game);
        const standing = this.standing.get(game) ?? new Set();
        this.standing.set(game, standing.add(restart));
        const pressed = await ask("warning", `Not reloaded: ${reason}`, restart, showProblems);
        const isOver = !standing.delete(restart);
        if (pressed?.command === restart.command && isOver) {
            notify("info", "That edit no longer needs a restart.", { ...restart, title: "Restart Anyway" });
        } else {
            press(pressed);
        }
    }

    /** `how` is left out where the user sees it anyway. */
    end(game: Game, how?: string): void {
        const standing = this.standing.get(game);
        if (standing?.size && how) {
            notify("info", `No restart is needed: ${how}.`);
        }
        standing?.clear();
    }
}
