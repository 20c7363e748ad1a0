/** The sidebar's Modules view: each module with its checkbox, state and files, under its game if several run. */

import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { showError } from "../messages";
import { editorUri } from "../paths";
import type { Module, ModuleState } from "../protocol";
import { clockTime, count, milliseconds } from "../text";

type Row =
    { kind: "game"; game: Game } | { kind: "module"; game: Game; module: Module } | { kind: "file"; file: string };

const icons: Record<ModuleState, vscode.ThemeIcon> = {
    live: new vscode.ThemeIcon("circle-filled", new vscode.ThemeColor("testing.iconPassed")),
    compiling: new vscode.ThemeIcon("sync~spin"),
    waiting: new vscode.ThemeIcon("watch", new vscode.ThemeColor("list.warningForeground")),
    failed: new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground")),
    crashed: new vscode.ThemeIcon("flame", new vscode.ThemeColor("list.errorForeground")),
};

export function gameItem(game: Game): vscode.TreeItem {
    const item = new vscode.TreeItem(game.name, vscode.TreeItemCollapsibleState.Expanded);
    item.id = game.session.id;
    item.description = game.status?.pid ? `process ${game.status.pid}` : "starting";
    item.iconPath = new vscode.ThemeIcon("game");
    return item;
}

function moduleItem(game: Game, module: Module): vscode.TreeItem {
    const item = new vscode.TreeItem(module.name, vscode.TreeItemCollapsibleState.Collapsed);
    const state = module.loaded ? module.state : "unloaded";
    const reloaded = module.generation > 0;
    item.id = `${game.session.id}/${module.name}`;
    item.description = reloaded
        ? `${state} · gen ${module.generation} · ${clockTime(module.reloadedAt, "short")}`
        : state;
    item.tooltip = [
        `${module.name}: ${state}, ${count(module.files.length, "file")}`,
        reloaded
            ? `Generation ${module.generation}, at ${clockTime(module.reloadedAt, "medium")}, took ${milliseconds(module.ms)}`
            : "As it was built",
    ].join("\n");
    const idle = !module.loaded || (!module.enabled && module.state === "live");
    item.iconPath = idle ? new vscode.ThemeIcon("circle-outline") : icons[module.state];
    item.checkboxState = {
        state: module.enabled ? vscode.TreeItemCheckboxState.Checked : vscode.TreeItemCheckboxState.Unchecked,
        tooltip: module.enabled ? "Edits are reloaded" : "Edits wait until this is ticked",
    };
    return item;
}

function fileItem(file: string): vscode.TreeItem {
    const uri = editorUri(file);
    const item = new vscode.TreeItem(uri);
    const folder = dirname(vscode.workspace.asRelativePath(uri, false));
    item.description = folder === "." ? undefined : folder;
    item.command = { title: "Open", command: "vscode.open", arguments: [uri] };
    return item;
}

function moduleRows(game: Game): Row[] {
    const modules = [...(game.status?.modules ?? [])].sort((a, b) => a.name.localeCompare(b.name));
    return modules.map((module) => ({ kind: "module", game, module }));
}

export class ModulesView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
    private readonly changed = new vscode.EventEmitter<void>();
    private readonly subscriptions: vscode.Disposable;
    private shown = "";

    readonly onDidChangeTreeData = this.changed.event;

    constructor(private readonly games: Games) {
        const view = vscode.window.createTreeView("graft.modules", {
            treeDataProvider: this,
            manageCheckboxStateManually: true,
        });
        this.subscriptions = vscode.Disposable.from(
            view,
            this.changed,
            view.onDidChangeCheckboxState(({ items }) => items.forEach(([row, state]) => this.toggle(row, state))),
            games.onDidChange(() => this.update()),
        );
    }

    getChildren(parent?: Row): Row[] {
        if (!parent) {
            const games = this.games.all;
            return games.length > 1 ? games.map((game) => ({ kind: "game", game })) : games.flatMap(moduleRows);
        }
        if (parent.kind === "module") {
            return [...parent.module.files].sort().map((file) => ({ kind: "file", file }));
        }
        return parent.kind === "game" ? moduleRows(parent.game) : [];
    }

    getTreeItem(row: Row): vscode.TreeItem {
        switch (row.kind) {
            case "game":
                return gameItem(row.game);
            case "module":
                return moduleItem(row.game, row.module);
            case "file":
                return fileItem(row.file);
        }
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private update(): void {
        const next = JSON.stringify(this.games.all.map(({ session, status }) => [session.id, status?.modules]));
        if (next !== this.shown) {
            this.shown = next;
            this.changed.fire();
        }
    }

    private toggle(row: Row, state: vscode.TreeItemCheckboxState): void {
        if (row.kind === "module") {
            const enabled = state === vscode.TreeItemCheckboxState.Checked;
            row.game.request("graft/module", { name: row.module.name, enabled }).catch((error: unknown) => {
                showError(error);
                this.changed.fire();
            });
        }
    }
}
