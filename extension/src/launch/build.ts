/** Builds that run in a terminal: the workspace's build task, and a command under `graft build`. */

import * as vscode from "vscode";
import { Trouble } from "../messages";
import type { Folder } from "../settings";

/** The folder's default build task, or its only one. */
export async function findBuildTask(folder: Folder): Promise<vscode.Task | undefined> {
    const builds = (await vscode.tasks.fetchTasks()).filter(
        ({ group, scope }) =>
            group?.id === vscode.TaskGroup.Build.id && (typeof scope !== "object" || scope.index === folder?.index),
    );
    const configured = builds.filter(({ source }) => source === "Workspace");
    return builds.find(({ group }) => group?.isDefault) ?? (configured.length === 1 ? configured[0] : undefined);
}

/** Resolves when the task has ended: true unless its process failed. */
export async function runTask(task: vscode.Task): Promise<boolean> {
    const isOurs = ({ task: other }: vscode.TaskExecution) =>
        other.name === task.name && other.source === task.source && other.scope === task.scope;
    const listeners: vscode.Disposable[] = [];
    let succeeded = true;
    const ended = new Promise<void>((resolve) => {
        listeners.push(
            vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
                succeeded &&= !isOurs(execution) || exitCode === 0;
            }),
            vscode.tasks.onDidEndTask(({ execution }) => {
                if (isOurs(execution)) {
                    resolve();
                }
            }),
        );
    });
    try {
        await vscode.tasks.executeTask(task);
        await ended;
        return succeeded;
    } finally {
        vscode.Disposable.from(...listeners).dispose();
    }
}

/** Runs a configuration's `build` as a launch would. If it fails, the error has the buttons `fixes`. */
export async function runBuild(
    graft: string,
    folder: vscode.WorkspaceFolder,
    command: string,
    ...fixes: vscode.Command[]
): Promise<void> {
    await vscode.workspace.saveAll(false);
    const execution = new vscode.ProcessExecution(graft, ["build", "--", "/bin/sh", "-c", command], {
        cwd: folder.uri.fsPath,
    });
    const task = new vscode.Task({ type: "process" }, folder, "build", "Graft", execution, []);
    task.presentationOptions = { clear: true, showReuseMessage: false };
    if (!(await runTask(task))) {
        throw new Trouble(`The build failed, and the terminal says why. Its command was: ${command}`, ...fixes);
    }
}
