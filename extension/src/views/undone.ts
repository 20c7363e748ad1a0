/** A warning in the status bar for as long as a game runs other code than is saved, whatever else happens meanwhile. */

import * as vscode from "vscode";
import type { Games } from "../games";

export function registerUndoneWarning(games: Games): vscode.Disposable {
    const item = vscode.window.createStatusBarItem("undone", vscode.StatusBarAlignment.Left, -1);
    item.name = "Graft: Undo";
    item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    item.command = "graft.runSavedCode";

    function update(): void {
        const game = games.all.find((each) => each.isUndone);
        if (!game?.status) {
            item.hide();
            return;
        }
        const { generation, latest } = game.status;
        item.text = `$(history) Not the saved code: ${generation} of ${latest}`;
        item.tooltip = `${game.name} runs generation ${generation}. Click to run the saved code again.`;
        item.show();
    }

    return vscode.Disposable.from(item, games.onDidChange(update));
}
