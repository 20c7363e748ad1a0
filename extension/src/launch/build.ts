/** The workspace's build task. */

import * as vscode from "vscode";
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
