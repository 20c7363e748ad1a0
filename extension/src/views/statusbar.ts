/** A status bar item for each game, with what became of the last save. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { showProblems } from "../messages";
import { type GameEvent, type Reloaded, stageNames } from "../protocol";
import { fileNames, milliseconds, withoutIcons } from "../text";
import { explanation, headline } from "./outcome";

interface Look {
    icon: string;
    background?: "statusBarItem.errorBackground" | "statusBarItem.warningBackground";
    hint?: string;
}

interface Entry {
    item: vscode.StatusBarItem;
    /** The event that it shows. */
    last?: GameEvent;
    skipping?: boolean;
}

const looks: Partial<Record<GameEvent["event"], Look>> = {
    ready: { icon: "pulse", hint: "Save a source file to change the running game." },
    compiling: { icon: "sync~spin" },
    reloaded: { icon: "check" },
    unchanged: { icon: "check", hint: "The saved text is what runs already." },
    queued: { icon: "watch" },
    failed: {
        icon: "error",
        background: "statusBarItem.errorBackground",
        hint: "The game goes on with its old code. The edit goes in with the save that fixes it.",
    },
    refused: {
        icon: "circle-slash",
        background: "statusBarItem.warningBackground",
        hint: "The game is untouched. Take the edit back, or restart.",
    },
    crashed: {
        icon: "flame",
        background: "statusBarItem.warningBackground",
        hint: "The call is skipped until the next reload.",
    },
};

function stageTable({ stages, pauseMs }: Reloaded): string {
    const rows = stageNames.map((stage) => `| ${stage} | ${milliseconds(stages[stage])} |`);
    return ["| Stage | Time |", "| :-- | --: |", ...rows, `| *game paused* | *${milliseconds(pauseMs)}* |`].join("\n");
}

function tooltip(game: Game, event: GameEvent, look: Look): vscode.MarkdownString {
    const generation = event.event === "reloaded" ? `, generation ${event.generation}` : "";
    const files = "files" in event ? fileNames(event.files) : undefined;
    const text = new vscode.MarkdownString();
    for (const paragraph of [game.name + generation, files, explanation(event), look.hint]) {
        if (paragraph) {
            text.appendText(paragraph).appendMarkdown("\n\n");
        }
    }
    return event.event === "reloaded" ? text.appendMarkdown(stageTable(event)) : text;
}

export class StatusBar implements vscode.Disposable {
    private readonly items = new Map<Game, Entry>();
    private readonly subscriptions: vscode.Disposable;

    constructor(games: Games) {
        this.subscriptions = vscode.Disposable.from(
            games.onDidStart((game) => this.add(game)),
            games.onDidEnd((game) => this.remove(game)),
            games.onEvent(({ game, event }) => this.hear(game, event)),
        );
    }

    dispose(): void {
        this.subscriptions.dispose();
        this.items.forEach(({ item }) => item.dispose());
    }

    private add(game: Game): void {
        const item = vscode.window.createStatusBarItem(`status.${game.name}`, vscode.StatusBarAlignment.Left);
        item.name = game.name;
        this.items.set(game, { item });
        this.items.forEach((_, each) => this.draw(each));
        item.show();
    }

    private remove(game: Game): void {
        this.items.get(game)?.item.dispose();
        this.items.delete(game);
        this.items.forEach((_, each) => this.draw(each));
    }

    private hear(game: Game, event: GameEvent): void {
        const entry = this.items.get(game);
        if (entry && event.event in looks) {
            entry.last = event;
        } else if (entry && event.event === "status") {
            const retried = entry.skipping && event.skipped.length === 0;
            entry.last = retried && entry.last?.event === "crashed" ? { event: "ready" } : entry.last;
            entry.skipping = event.skipped.length > 0;
        }
        this.draw(game);
    }

    private draw(game: Game): void {
        const { item, last } = this.items.get(game) ?? {};
        if (!item) {
            return;
        }
        const label = this.items.size > 1 ? withoutIcons(basename(game.status?.program || game.name)) : "Graft";
        const look = last && looks[last.event];
        const blocked = game.status?.diagnostics.some(({ severity }) => severity === "error");
        if (!last || !look || (last.event === "ready" && blocked && game.status?.generation === 0)) {
            item.text = blocked ? `$(warning) ${label}: can't reload` : `$(loading~spin) ${label}: starting`;
            item.tooltip = game.name;
            item.backgroundColor = blocked ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
        } else {
            item.text = `$(${look.icon}) ${label}: ${headline(last) ?? ""}`;
            item.tooltip = tooltip(game, last, look);
            item.backgroundColor = look.background && new vscode.ThemeColor(look.background);
        }
        item.command = item.backgroundColor ? showProblems.command : "graft.showOutput";
    }
}
