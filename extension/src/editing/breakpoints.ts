/**
 * The editor counts a breakpoint's line in the text that it shows, saved or not. Graft needs that text to find the line
 * in the code that runs, so it follows each setBreakpoints request.
 */

import * as vscode from "vscode";
import type { Games } from "../games";
import { describeError } from "../messages";

export function registerBreakpointTexts(games: Games, log: vscode.LogOutputChannel): vscode.Disposable {
    return games.onDidSetBreakpoints(({ game, file }) => {
        const document = vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && uri.fsPath === file);
        // At version 1 it is still what was read from the disk.
        if (document && (document.isDirty || document.version > 1)) {
            game.request("graft/draft", { file, text: document.getText(), breakpoints: true }).catch((error: unknown) =>
                log.debug(describeError(error)),
            );
        }
    });
}
