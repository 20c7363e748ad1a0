/**
 * Lets a game's build find the graft that the extension uses: it is in the PATH of tasks and terminals, and
 * `${command:graft.prefix}` is the folder that holds its bin, include and lib.
 */

import { delimiter, dirname } from "node:path";
import * as vscode from "vscode";
import { registerCommand } from "../messages";
import { realPath } from "../paths";
import type { Folder } from "../settings";
import { findProgram } from "./search";
import type { Tools } from "./tools";

async function updatePath(context: vscode.ExtensionContext, tools: Tools): Promise<void> {
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
        const variables = context.environmentVariableCollection.getScoped({ workspaceFolder: folder });
        // A launch reports a missing graft; opening a folder does not.
        const graft = await tools.graft(folder).catch(() => undefined);
        if (graft && graft !== findProgram("graft")) {
            variables.description = "Puts graft in PATH";
            variables.prepend("PATH", dirname(graft) + delimiter);
        } else {
            variables.clear();
        }
    }
}

function activeFolder(): Folder {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return (uri && vscode.workspace.getWorkspaceFolder(uri)) ?? vscode.workspace.workspaceFolders?.[0];
}

export async function registerEnvironment(context: vscode.ExtensionContext, tools: Tools): Promise<vscode.Disposable> {
    await updatePath(context, tools);
    return vscode.Disposable.from(
        registerCommand("graft.prefix", async () => dirname(dirname(realPath(await tools.graft(activeFolder()))))),
        vscode.workspace.onDidChangeWorkspaceFolders(() => updatePath(context, tools)),
        vscode.workspace.onDidChangeConfiguration(async (change) => {
            if (change.affectsConfiguration("graft.path")) {
                await updatePath(context, tools);
            }
        }),
    );
}
