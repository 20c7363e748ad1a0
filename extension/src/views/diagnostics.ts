/**
 * The Problems view and the squiggles. They show exactly the diagnostics of the running games' statuses: Graft knows
 * which still hold. Only a launch whose build has failed leaves its errors behind, until its next start or their
 * file's next save.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { editorPosition, editorUri, realPath } from "../paths";
import type { Diagnostic } from "../protocol";

const severities = {
    error: vscode.DiagnosticSeverity.Error,
    warning: vscode.DiagnosticSeverity.Warning,
    info: vscode.DiagnosticSeverity.Information,
};

const pastLineEnd = 1_000_000;

export const diagnosticSource = "graft";

export function diagnosticKey({ file, line, column, code, message }: Diagnostic): string {
    return JSON.stringify([file, line, column, code, message]);
}

function rangeOf(diagnostic: Diagnostic): vscode.Range {
    const start = editorPosition(diagnostic);
    if (diagnostic.endLine && diagnostic.endColumn) {
        return new vscode.Range(start, editorPosition({ line: diagnostic.endLine, column: diagnostic.endColumn }));
    }
    // The editor widens an empty range to the word at that place. Column 1 means that only the line is known.
    return new vscode.Range(start, diagnostic.column > 1 ? start : start.with({ character: pastLineEnd }));
}

function convert(diagnostic: Diagnostic): vscode.Diagnostic {
    const converted = new vscode.Diagnostic(rangeOf(diagnostic), diagnostic.message, severities[diagnostic.severity]);
    converted.source = diagnosticSource;
    converted.code = diagnostic.code;
    converted.relatedInformation = diagnostic.notes?.map(
        (note) =>
            new vscode.DiagnosticRelatedInformation(
                new vscode.Location(editorUri(note.file), editorPosition(note)),
                note.message,
            ),
    );
    return converted;
}

export function registerDiagnostics(games: Games): vscode.Disposable {
    const collection = vscode.languages.createDiagnosticCollection(diagnosticSource);
    /** By launch configuration. */
    const leftBehind = new Map<string, Diagnostic[]>();
    const keyOf = ({ launch }: Game) => JSON.stringify([launch.folder, launch.name]);
    let shown = "";

    function update(): void {
        // Two games that share a file report its errors twice.
        const all = [...games.all.map((game) => game.status?.diagnostics ?? []), ...leftBehind.values()].flat();
        const distinct = [...new Map(all.map((each) => [diagnosticKey(each), each])).values()];
        // Squiggles follow the text as it is edited, until they are set again.
        const next = JSON.stringify(distinct);
        if (next !== shown) {
            shown = next;
            collection.clear();
            collection.set(distinct.map((each) => [editorUri(each.file), [convert(each)]] as const));
        }
    }

    function forgetFile({ uri }: vscode.TextDocument): void {
        if (leftBehind.size > 0) {
            const saved = realPath(uri.fsPath);
            leftBehind.forEach((errors, key) =>
                leftBehind.set(
                    key,
                    errors.filter(({ file }) => file !== saved),
                ),
            );
            update();
        }
    }

    return vscode.Disposable.from(
        collection,
        games.onDidStart((game) => leftBehind.delete(keyOf(game))),
        games.onEvent(({ game }) => {
            if (game.launchErrors.length > 0) {
                leftBehind.set(keyOf(game), game.launchErrors);
                update();
            }
        }),
        games.onDidChange(update),
        vscode.workspace.onDidSaveTextDocument(forgetFile),
    );
}
