/**
 * Notices when many sources change outside the editor, as they do when git switches branches, and asks what to do.
 * Graft itself adds every change on disk to the next save, so a few need no question.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { notify } from "../messages";
import { realPath } from "../paths";
import { restartButton } from "../launch/restart";
import { count } from "../text";

const sourcePattern = "**/*.{c,cc,cpp,cxx,h,hh,hpp,hxx,inc,inl,def}";
const headerName = /\.(h|hh|hpp|hxx|inc|inl|def)$/;
/** A change is over when the disk has been quiet for this long. */
const quietMs = 700;
/** The watcher's word of the editor's own save comes within this time. */
const echoMs = 5000;
const manyFiles = 5;

/** The game's own units, and any header in its folder. */
function concerning(game: Game, files: vscode.Uri[]): vscode.Uri[] {
    const units = new Set(game.units);
    const folder = game.session.workspaceFolder;
    return files.filter((uri) =>
        headerName.test(uri.path)
            ? !folder || vscode.workspace.getWorkspaceFolder(uri)?.index === folder.index
            : units.has(realPath(uri.fsPath)),
    );
}

export class DiskChanges implements vscode.Disposable {
    private readonly changed = new Map<string, vscode.Uri>();
    private readonly savedAt = new Map<string, number>();
    private quiet: NodeJS.Timeout | undefined;
    private watching: vscode.Disposable | undefined;
    private readonly subscriptions: vscode.Disposable;

    constructor(private readonly games: Games) {
        this.subscriptions = vscode.Disposable.from(
            games.onDidStart(() => (this.watching ??= this.watch())),
            games.onDidEnd(() => {
                if (games.all.length === 0) {
                    this.unwatch();
                }
            }),
        );
    }

    dispose(): void {
        this.unwatch();
        this.subscriptions.dispose();
    }

    private watch(): vscode.Disposable {
        const watcher = vscode.workspace.createFileSystemWatcher(sourcePattern);
        return vscode.Disposable.from(
            watcher,
            watcher.onDidChange((uri) => this.note(uri)),
            watcher.onDidCreate((uri) => this.note(uri)),
            watcher.onDidDelete((uri) => this.note(uri)),
            vscode.workspace.onDidSaveTextDocument(({ uri }) => {
                this.savedAt.set(uri.fsPath, Date.now());
                this.changed.delete(uri.fsPath);
            }),
        );
    }

    private unwatch(): void {
        clearTimeout(this.quiet);
        this.watching?.dispose();
        this.watching = undefined;
        this.changed.clear();
        this.savedAt.clear();
    }

    private note(uri: vscode.Uri): void {
        if (Date.now() - (this.savedAt.get(uri.fsPath) ?? 0) > echoMs) {
            this.changed.set(uri.fsPath, uri);
            clearTimeout(this.quiet);
            this.quiet = setTimeout(() => this.ask(), quietMs);
        }
    }

    private ask(): void {
        const changed = [...this.changed.values()];
        this.changed.clear();
        for (const game of this.games.ready.filter(({ session }) => session.configuration.watch !== true)) {
            const files = concerning(game, changed);
            if (files.length >= manyFiles) {
                notify(
                    "info",
                    `${count(files.length, "source file")} of ${game.name} changed on disk. ` +
                        "Reload them now, or restart the game? Otherwise they go in with your next save.",
                    { title: "Reload", command: "graft.reload" },
                    restartButton(game),
                );
            }
        }
    }
}
