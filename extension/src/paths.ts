/**
 * Graft names files with links resolved, and the editor names them as they were opened. Without a way back, a
 * workspace behind a link would show its errors in a second copy of each file.
 */

import { realpathSync } from "node:fs";
import { join, sep } from "node:path";
import * as vscode from "vscode";
import type { Place } from "./protocol";

/** The path with links resolved, or as it is if the file is gone. */
export function realPath(path: string): string {
    try {
        return realpathSync.native(path);
    } catch {
        return path;
    }
}

/** The editor's name for a file that Graft names. */
export function editorUri(file: string): vscode.Uri {
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
        const root = realPath(folder.uri.fsPath) + sep;
        if (file.startsWith(root)) {
            return vscode.Uri.file(join(folder.uri.fsPath, file.slice(root.length)));
        }
    }
    const open = vscode.workspace.textDocuments.find(
        ({ uri }) => uri.scheme === "file" && realPath(uri.fsPath) === file,
    );
    return open?.uri ?? vscode.Uri.file(file);
}

export function editorPosition({ line, column }: Pick<Place, "line" | "column">): vscode.Position {
    return new vscode.Position(Math.max(line - 1, 0), Math.max(column - 1, 0));
}

const sourceLanguages = new Set(["c", "cpp"]);

export function isSource(document: vscode.TextDocument): boolean {
    return document.uri.scheme === "file" && sourceLanguages.has(document.languageId);
}
