/** Reads and edits a folder's .vscode/launch.json. */

import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { Trouble } from "../messages";
import { type ForeignLaunch, hideOthers, insertLaunch, type Launch, updateLaunch } from "./configuration";

/** The editor says nothing if a save has left its configurations as they were. */
const noticeMs = 2000;

export function launchConfigurations(folder: vscode.WorkspaceFolder): ForeignLaunch[] {
    const configured = vscode.workspace.getConfiguration("launch", folder).get("configurations");
    return Array.isArray(configured) ? (configured as ForeignLaunch[]) : [];
}

export function graftLaunches(folder: vscode.WorkspaceFolder): Launch[] {
    return launchConfigurations(folder).filter(
        ({ type, request }) => type === "graft" && request === "launch",
    ) as Launch[];
}

export function findLaunch(folder: vscode.WorkspaceFolder | undefined, name: string): Launch | undefined {
    return folder && graftLaunches(folder).find((launch) => launch.name === name);
}

async function openDocument(folder: vscode.WorkspaceFolder): Promise<vscode.TextDocument> {
    const uri = vscode.Uri.joinPath(folder.uri, ".vscode", "launch.json");
    if (!existsSync(uri.fsPath)) {
        await vscode.workspace.fs.writeFile(uri, new Uint8Array());
    }
    return vscode.workspace.openTextDocument(uri);
}

/** Resolves when the editor has read the new text. */
async function save(document: vscode.TextDocument, text: string): Promise<void> {
    if (text === document.getText() && !document.isDirty) {
        return;
    }
    let listener: vscode.Disposable | undefined;
    const noticed = new Promise<void>((resolve) => {
        listener = vscode.workspace.onDidChangeConfiguration((change) => {
            if (change.affectsConfiguration("launch")) {
                resolve();
            }
        });
    });
    try {
        const edit = new vscode.WorkspaceEdit();
        edit.replace(document.uri, document.validateRange(new vscode.Range(0, 0, document.lineCount, 0)), text);
        if (!(await vscode.workspace.applyEdit(edit)) || !(await document.save())) {
            throw new Trouble("launch.json could not be saved. Make it writable, and try again.");
        }
        await Promise.race([noticed, new Promise((resolve) => setTimeout(resolve, noticeMs))]);
    } finally {
        listener?.dispose();
    }
}

/**
 * Adds the configuration, or gives its fields to the one of its name, and makes it the one that F5 starts.
 *
 * VS Code has no call that selects a configuration, but it moves on when the selected one is hidden. So the others are
 * hidden for the time of one save.
 */
export async function writeLaunch(folder: vscode.WorkspaceFolder, launch: Launch): Promise<void> {
    const document = await openDocument(folder);
    await vscode.window.showTextDocument(document);
    const text = updateLaunch(document.getText(), launch) ?? insertLaunch(document.getText(), launch);
    if (text === undefined) {
        throw new Trouble("launch.json has errors, so it was left as it is. Correct them, and try again.");
    }
    try {
        await save(document, hideOthers(text, launch.name));
    } finally {
        await save(document, text);
    }
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(0, 0, 0, 0) });
}
