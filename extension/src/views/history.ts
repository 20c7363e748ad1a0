/**
 * The sidebar's History view, with undo and redo. It lists the generations, newest first, and a click switches the game
 * to one. A generation that can't be undone has a barrier under it, which says why.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { registerCommand } from "../messages";
import { editorUri } from "../paths";
import type { Generation, Status } from "../protocol";
import { clockTime, fileNames } from "../text";
import { gameItem } from "./modules";

type Row =
    { kind: "game"; game: Game } | { kind: "generation" | "barrier"; game: Game; status: Status; step: Generation };

const asBuilt: Generation = { generation: 0, files: [], appliedAt: 0 };

function icon(name: string, colour: string): vscode.ThemeIcon {
    return new vscode.ThemeIcon(name, new vscode.ThemeColor(colour));
}

function rowsOf(game: Game): Row[] {
    const { status } = game;
    if (!status?.ready) {
        return [];
    }
    return [asBuilt, ...status.history].reverse().flatMap((step) =>
        (step.barrier ? (["generation", "barrier"] as const) : (["generation"] as const)).map((kind) => ({
            kind,
            game,
            status,
            step,
        })),
    );
}

function barrierSentence({ generation, barrier }: Generation): string {
    return `Generation ${generation} ${barrier ?? ""}, which can't be undone. Take the edit back in the file and save it.`;
}

function barrierItem(step: Generation): vscode.TreeItem {
    const item = new vscode.TreeItem("");
    item.description = step.barrier;
    item.tooltip = barrierSentence(step);
    item.iconPath = icon("lock", "list.warningForeground");
    return item;
}

function generationItem(game: Game, status: Status, step: Generation): vscode.TreeItem {
    const { generation, files, appliedAt } = step;
    const runs = generation === status.generation;
    const wall = status.history.find((each) => each.barrier && each.generation > generation);
    const item = new vscode.TreeItem(generation === 0 ? "As built" : `${generation} ${fileNames(files)}`);
    const role = runs ? "running" : generation === status.latest && "saved";
    item.description = [role, appliedAt && clockTime(appliedAt, "medium")].filter(Boolean).join(" · ");
    item.tooltip = [
        generation === 0 ? "The code that the game was built with" : `Generation ${generation}`,
        ...files.map((file) => vscode.workspace.asRelativePath(editorUri(file))),
        runs ? "The game runs it." : wall ? barrierSentence(wall) : "Click to run it. The files stay as they are.",
    ].join("\n");
    if (runs) {
        item.iconPath = icon("circle-filled", game.isUndone ? "list.warningForeground" : "testing.iconPassed");
    } else if (wall) {
        item.iconPath = icon("circle-slash", "disabledForeground");
    } else {
        item.iconPath = new vscode.ThemeIcon("circle-outline");
        item.command = {
            title: "Run This Generation",
            command: "graft.goTo",
            arguments: [game.session.id, generation],
        };
    }
    return item;
}

export class HistoryView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
    private readonly changed = new vscode.EventEmitter<void>();
    private readonly view: vscode.TreeView<Row>;
    private readonly subscriptions: vscode.Disposable;
    private shown = "";

    readonly onDidChangeTreeData = this.changed.event;

    constructor(private readonly games: Games) {
        this.view = vscode.window.createTreeView("graft.history", { treeDataProvider: this });
        this.subscriptions = vscode.Disposable.from(
            this.view,
            this.changed,
            registerCommand("graft.undo", () => games.requireReady()[0].request("graft/undo", {})),
            registerCommand("graft.redo", () => games.requireReady()[0].request("graft/redo", {})),
            registerCommand("graft.runSavedCode", () => this.runSavedCode()),
            registerCommand("graft.goTo", (sessionId: string, generation: number) =>
                games.find(sessionId)?.request("graft/goTo", { generation }),
            ),
            games.onDidChange(() => this.update()),
        );
    }

    getChildren(parent?: Row): Row[] {
        if (parent) {
            return parent.kind === "game" ? rowsOf(parent.game) : [];
        }
        const games = this.games.all;
        return games.length > 1 ? games.map((game) => ({ kind: "game", game })) : games.flatMap(rowsOf);
    }

    getTreeItem(row: Row): vscode.TreeItem {
        if (row.kind === "game") {
            return gameItem(row.game);
        }
        const { kind, game, status, step } = row;
        const item = kind === "barrier" ? barrierItem(step) : generationItem(game, status, step);
        // A selection that stayed on a clicked row would pass for the running generation after the next undo.
        item.id = `${game.session.id}/${status.generation}/${kind}/${step.generation}`;
        return item;
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private async runSavedCode(): Promise<void> {
        const undone = this.games.requireReady().filter((game) => game.isUndone);
        await Promise.all(undone.map((game) => game.request("graft/goTo", { generation: game.status?.latest ?? 0 })));
    }

    private update(): void {
        const games = this.games.all;
        const next = JSON.stringify(
            games.map(({ session, status }) => [session.id, status?.ready, status?.generation, status?.latest]),
        );
        if (next !== this.shown) {
            this.shown = next;
            const isUndone = games.some((game) => game.isUndone);
            this.view.message = isUndone ? "The running code is not the saved code." : undefined;
            void vscode.commands.executeCommand("setContext", "graft.undone", isUndone);
            this.changed.fire();
        }
    }
}
