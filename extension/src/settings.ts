/** The `graft.*` settings, as package.json declares them. Each workspace folder has its own. */

import { homedir } from "node:os";
import { resolve } from "node:path";
import * as vscode from "vscode";

interface Settings {
    path: string;
    lldbDapPath: string;
    compileCommands: string;
    extraFlags: string[];
    compiler: string;
    flags: string[];
    trigger: "save" | "autoSave" | "manual";
    drafts: boolean;
    runSnippetOnSave: boolean;
    runNowLens: boolean;
    recoverUnguarded: boolean;
    safePoint: string;
}

export type Folder = vscode.WorkspaceFolder | undefined;

export function setting<Name extends keyof Settings>(name: Name, folder: Folder): Settings[Name] {
    return vscode.workspace.getConfiguration("graft", folder).get(name) as Settings[Name];
}

/** Where a launch's relative paths start. A launch from a .code-workspace file has no folder of its own. */
export function folderPath(folder: Folder): string {
    return (folder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath ?? homedir();
}

/** Makes a path absolute. It may start with `~` and hold `${workspaceFolder}` or `${userHome}`. */
export function expandPath(path: string, folder: Folder): string {
    const expanded = path
        .replace(/^~(?=\/|$)|\$\{userHome\}/g, () => homedir())
        .replaceAll("${workspaceFolder}", () => folderPath(folder));
    return resolve(folderPath(folder), expanded);
}
