/** Opens the function that the game points at with graft_open_function(), and lights its line up for a moment. */

import * as vscode from "vscode";
import type { Games } from "../games";
import { showError } from "../messages";
import { editorPosition, editorUri } from "../paths";
import type { Opened } from "../protocol";

const highlightMs = 1500;
/** Room for the function's comment. */
const linesAbove = 2;

export function registerOpening(games: Games): vscode.Disposable {
    const highlight = vscode.window.createTextEditorDecorationType({
        isWholeLine: true,
        backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    });
    let fade: NodeJS.Timeout | undefined;

    function clear(): void {
        clearTimeout(fade);
        vscode.window.visibleTextEditors.forEach((editor) => editor.setDecorations(highlight, []));
    }

    async function open(place: Opened): Promise<void> {
        const uri = editorUri(place.file);
        const selection = new vscode.Range(editorPosition(place), editorPosition(place));
        const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.fsPath === uri.fsPath);
        const editor = await vscode.window.showTextDocument(uri, { selection, viewColumn: shown?.viewColumn });
        const top = new vscode.Position(Math.max(selection.start.line - linesAbove, 0), 0);
        editor.revealRange(new vscode.Range(top, top), vscode.TextEditorRevealType.AtTop);
        clear();
        editor.setDecorations(highlight, [selection]);
        fade = setTimeout(clear, highlightMs);
    }

    return vscode.Disposable.from(
        { dispose: clear },
        highlight,
        games.onEvent(({ event }) => {
            if (event.event === "open") {
                open(event).catch(showError);
            }
        }),
    );
}
