/**
 * Remembers in the workspace which modules each launch configuration has unticked. It follows the game's status, so
 * `graft module disable` in a terminal is remembered too.
 */

import type * as vscode from "vscode";
import type { Game, Games } from "../games";
import type { Module } from "../protocol";
import type { Folder } from "../settings";

function keyOf(folder: Folder, launchName: string): string {
    return `disabledModules ${folder?.uri.toString() ?? ""} ${launchName}`;
}

export class DisabledModules implements vscode.Disposable {
    private readonly subscription: vscode.Disposable;

    constructor(
        games: Games,
        private readonly memory: vscode.Memento,
    ) {
        this.subscription = games.onEvent(({ game, event }) => {
            if (event.event === "status") {
                this.follow(game, event.modules);
            }
        });
    }

    /** Nothing if no checkbox of this configuration was ever changed. */
    of(folder: Folder, launchName: string): string[] | undefined {
        return this.memory.get<string[]>(keyOf(folder, launchName));
    }

    dispose(): void {
        this.subscription.dispose();
    }

    private follow({ session }: Game, modules: Module[]): void {
        const { name, disabledModules } = session.configuration;
        const before = this.of(session.workspaceFolder, name) ?? (disabledModules as string[] | undefined) ?? [];
        // A plugin that is not loaded yet is not listed, and stays as it was.
        const after = new Set(before);
        modules.forEach((module) => (module.enabled ? after.delete(module.name) : after.add(module.name)));
        if (after.size !== before.length || before.some((module) => !after.has(module))) {
            void this.memory.update(keyOf(session.workspaceFolder, name), [...after]);
        }
    }
}
