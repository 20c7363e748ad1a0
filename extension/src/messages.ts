/** Notifications. A message says what is wrong, and carries the buttons that put it right. */

import * as vscode from "vscode";
import { withoutLinks } from "./text";

/** An error that the user can mend. Commands throw it, and `showError` turns its fixes into buttons. */
export class Trouble extends Error {
    readonly fixes: vscode.Command[];

    constructor(message: string, ...fixes: vscode.Command[]) {
        super(message);
        this.fixes = fixes;
    }
}

export const showProblems: vscode.Command = { title: "Show Problems", command: "workbench.actions.view.problems" };

export function openSetting(name: string): vscode.Command {
    return { title: "Open Settings", command: "workbench.action.openSettings", arguments: [`graft.${name}`] };
}

type Severity = "error" | "warning" | "info";

/** Shows a notification. Resolves when it is closed, with the button that was pressed. */
export async function ask(
    severity: Severity,
    message: string,
    ...buttons: vscode.Command[]
): Promise<vscode.Command | undefined> {
    const show = {
        error: vscode.window.showErrorMessage,
        warning: vscode.window.showWarningMessage,
        info: vscode.window.showInformationMessage,
    }[severity];
    return show(withoutLinks(message), ...buttons);
}

export function press(button: vscode.Command | undefined): void {
    if (button) {
        void vscode.commands.executeCommand(button.command, ...((button.arguments ?? []) as unknown[]));
    }
}

/** Shows a notification without waiting for it, and runs the command of the button that is pressed. */
export function notify(severity: Severity, message: string, ...buttons: vscode.Command[]): void {
    void ask(severity, message, ...buttons).then(press);
}

export function describeError(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
    notify("error", describeError(error), ...(error instanceof Trouble ? error.fixes : []));
}

/** Registers a command whose errors are shown by `showError`. */
export function registerCommand(id: string, run: (...args: never[]) => unknown): vscode.Disposable {
    return vscode.commands.registerCommand(id, async (...args: never[]) => {
        try {
            return await run(...args);
        } catch (error) {
            showError(error);
            return undefined;
        }
    });
}
