/** The sidebar's Skipped Calls view, and Abandon This Call, which adds to it as a crash would. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { notify, registerCommand, Trouble } from "../messages";
import { editorPosition, editorUri } from "../paths";
import type { SkippedCall } from "../protocol";
import { count } from "../text";

interface Row {
    game: Game;
    call: SkippedCall;
}

async function goToSource({ call }: Row): Promise<void> {
    if (!call.file) {
        throw new Trouble(`${call.function} has no source line. Build it with -g.`);
    }
    const position = editorPosition({ line: call.line, column: 1 });
    await vscode.window.showTextDocument(editorUri(call.file), { selection: new vscode.Range(position, position) });
}

async function abandon(games: Games): Promise<void> {
    const focus = vscode.debug.activeStackItem;
    const game = games.find(focus?.session.id);
    if (!focus || !game) {
        throw new Trouble("Pause the game inside the call that you want to leave.", {
            title: "Pause",
            command: "workbench.action.debug.pause",
        });
    }
    // A skip lasts until the next reload, and one that has waited for the pause to end comes at once.
    const editWaits = game.status?.modules.some(
        ({ state, enabled, loaded }) => state === "waiting" && enabled && loaded,
    );
    const { message } = await game.request("graft/abandon", { threadId: focus.threadId });
    notify("info", editWaits ? "The call is abandoned, and the edit that was waiting goes in now." : message);
}

export class SkippedView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
    private readonly changed = new vscode.EventEmitter<void>();
    private readonly view: vscode.TreeView<Row>;
    private readonly subscriptions: vscode.Disposable;
    private shown = "";

    readonly onDidChangeTreeData = this.changed.event;

    constructor(private readonly games: Games) {
        this.view = vscode.window.createTreeView("graft.skipped", { treeDataProvider: this });
        this.subscriptions = vscode.Disposable.from(
            this.view,
            this.changed,
            registerCommand("graft.goToSource", goToSource),
            registerCommand("graft.retry", ({ game, call }: Row) => game.request("graft/retry", { id: call.id })),
            registerCommand("graft.retryAll", () => this.retryAll()),
            registerCommand("graft.abandon", () => abandon(games)),
            games.onDidChange(() => this.update()),
        );
    }

    getChildren(parent?: Row): Row[] {
        return parent
            ? []
            : this.games.all.flatMap((game) => game.status?.skipped.map((call) => ({ game, call })) ?? []);
    }

    getTreeItem(row: Row): vscode.TreeItem {
        const { game, call } = row;
        const item = new vscode.TreeItem(call.function);
        const place = call.file && `${basename(call.file)}:${call.line}`;
        const scope = call.object ? `Skipped for the object at ${call.object}` : "Skipped";
        item.id = `${game.session.id}/${call.id}`;
        item.description = [place, call.object && "one object", this.games.all.length > 1 && game.name]
            .filter(Boolean)
            .join(" · ");
        item.tooltip = `${call.reason}\n${scope} until the next reload.`;
        item.iconPath = new vscode.ThemeIcon("debug-step-over", new vscode.ThemeColor("list.errorForeground"));
        item.command = { title: "Go to Source", command: "graft.goToSource", arguments: [row] };
        return item;
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private async retryAll(): Promise<void> {
        const stopped = this.games
            .requireReady()
            .filter(
                ({ status }) =>
                    status?.skipped.length ||
                    status?.diagnostics.some(({ code }) => code === "crash" || code === "abandoned-call"),
            );
        await Promise.all(stopped.map((game) => game.request("graft/retry", {})));
    }

    private update(): void {
        const rows = this.getChildren();
        const next = JSON.stringify(rows.map(({ game, call }) => [game.session.id, call]));
        if (next !== this.shown) {
            this.shown = next;
            this.view.badge = { value: rows.length, tooltip: count(rows.length, "skipped call") };
            this.changed.fire();
        }
    }
}
