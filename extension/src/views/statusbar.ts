/** A status bar item for each game, with what became of the last save. */

import { basename } from "node:path";
import * as vscode from "vscode";
import { type Game, type Games, isStaleness } from "../games";
import { showProblems } from "../messages";
import { type GameEvent, type Reloaded, stageNames } from "../protocol";
import { fileNames, milliseconds, withoutIcons } from "../text";
import { errorCount, explanation, headline } from "./outcome";

interface Look {
    icon: string;
    background?: "statusBarItem.errorBackground" | "statusBarItem.warningBackground";
    hint?: string;
}

interface Entry {
    item: vscode.StatusBarItem;
    /** The event that it shows. */
    last?: GameEvent;
    /** What it showed before a crash. */
    beforeCrash?: GameEvent;
    reload?: Reloaded;
    skipping?: boolean;
    /** Graft has compared every source and header with the game, since it was last ready. */
    compared?: boolean;
    /** The status may then have errors that are not the build's. */
    sawSnippetErrors?: boolean;
}

const looks: Partial<Record<GameEvent["event"], Look>> = {
    ready: { icon: "pulse", hint: "Save a source file to change the running game." },
    compiling: { icon: "sync~spin" },
    building: { icon: "sync~spin" },
    built: { icon: "check" },
    restarting: { icon: "sync~spin" },
    reloaded: { icon: "check" },
    switched: { icon: "history" },
    assets: { icon: "check" },
    unchanged: { icon: "check", hint: "The saved text is that of the latest generation." },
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

const assetError: Look = { icon: "error", background: "statusBarItem.errorBackground" };

const draftNotes = {
    compiled: "It was compiled while you typed.",
    linked: "It was compiled and linked while you typed.",
};

function lookOf(event: GameEvent): Look | undefined {
    return event.event === "assets" && errorCount(event) > 0 ? assetError : looks[event.event];
}

function stageTable({ stages, pauseMs }: Reloaded): string {
    const rows = stageNames.map((stage) => `| ${stage} | ${milliseconds(stages[stage])} |`);
    return ["| Stage | Time |", "| :-- | --: |", ...rows, `| *game paused* | *${milliseconds(pauseMs)}* |`].join("\n");
}

/** The event, and below it the latest reload by stage. */
function tooltip(game: Game, event: GameEvent, reload: Reloaded | undefined): vscode.MarkdownString {
    const paragraphs = [
        game.name,
        event !== reload && "files" in event && fileNames(event.files),
        explanation(event),
        lookOf(event)?.hint,
        reload &&
            `${event === reload ? "Generation" : "Last reload, generation"} ${reload.generation}: ${fileNames(reload.files)}`,
        reload?.draft && draftNotes[reload.draft],
    ];
    const text = new vscode.MarkdownString();
    paragraphs.forEach((paragraph) => paragraph && text.appendText(paragraph).appendMarkdown("\n\n"));
    return reload ? text.appendMarkdown(stageTable(reload)) : text;
}

function follow(entry: Entry, event: GameEvent): void {
    const showsCrash = entry.last?.event === "crashed";
    if (event.event === "status") {
        const retried = entry.skipping && event.skipped.length === 0;
        entry.last = retried && showsCrash ? { event: "ready" } : entry.last;
        entry.compared ||= event.ready && !event.scanning;
        entry.skipping = event.skipped.length > 0;
    } else if (event.event === "evaluated") {
        // The crash of a snippet is told with its run, and leaves nothing skipped.
        const crashed = event.diagnostics.some(({ code }) => code === "crash");
        entry.last = crashed && showsCrash ? entry.beforeCrash : entry.last;
    } else if (event.event in looks) {
        entry.beforeCrash = entry.last;
        entry.last = event;
        entry.compared &&= event.event !== "ready";
    }
    entry.reload = event.event === "reloaded" ? event : event.event === "restarting" ? undefined : entry.reload;
    entry.sawSnippetErrors ||= event.event === "evaluated" && errorCount(event) > 0;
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
        if (entry) {
            follow(entry, event);
        }
        this.draw(game);
    }

    private draw(game: Game): void {
        const { item, last, reload, compared, sawSnippetErrors } = this.items.get(game) ?? {};
        if (!item) {
            return;
        }
        const label = this.items.size > 1 ? withoutIcons(basename(game.status?.program || game.name)) : "Graft";
        const look = last && lookOf(last);
        const blocked =
            !sawSnippetErrors &&
            game.status?.diagnostics.some(({ severity, code }) => severity === "error" && code !== "asset-error");
        if (!last || !look || (last.event === "ready" && blocked && game.status?.generation === 0)) {
            item.text = blocked ? `$(warning) ${label}: can't reload` : `$(loading~spin) ${label}: starting`;
            item.tooltip = game.name;
            item.backgroundColor = blocked ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
        } else if (last.event === "ready" && game.status?.diagnostics.some(isStaleness)) {
            item.text = `$(warning) ${label}: older than the saved code`;
            item.tooltip = "Reload Now brings the saved code in.";
            item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
        } else if (last.event === "ready" && !compared) {
            item.text = `$(loading~spin) ${label}: checking the sources`;
            item.tooltip = "Graft is finding out whether the game runs the saved code. Saves count already.";
            item.backgroundColor = undefined;
        } else {
            item.text = `$(${look.icon}) ${label}: ${headline(last) ?? ""}`;
            item.tooltip = tooltip(game, last, reload);
            item.backgroundColor = look.background && new vscode.ThemeColor(look.background);
        }
        item.command = item.backgroundColor ? showProblems.command : "graft.showOutput";
    }
}
