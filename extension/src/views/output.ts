/** The Graft output channel: a line for each outcome, and its diagnostics in a form that the editor makes links of. */

import * as vscode from "vscode";
import type { Games } from "../games";
import { registerCommand } from "../messages";
import type { Diagnostic, GameEvent, Place } from "../protocol";
import { fileNames } from "../text";
import { explanation, headline } from "./outcome";

function placed({ file, line, column, message }: Place): string {
    return `${file}:${line}:${column}: ${message}`;
}

export function logDiagnostic(log: vscode.LogOutputChannel, diagnostic: Diagnostic): void {
    const notes = (diagnostic.notes ?? []).map((note) => `\n    ${placed(note)}`).join("");
    const level = diagnostic.severity === "warning" ? "warn" : diagnostic.severity;
    log[level](`${placed(diagnostic)} [${diagnostic.code}]${notes}`);
}

function logEvent(log: vscode.LogOutputChannel, name: string, event: GameEvent): void {
    if (event.event === "status" || event.event === "compiling" || (event.event === "building" && event.output)) {
        return;
    }
    const files = "files" in event ? fileNames(event.files) : undefined;
    const parts = [headline(event), files, explanation(event)].filter(Boolean);
    if (parts.length > 0) {
        log.info(`${name}: ${parts.join(" · ")}`);
    }
    if ("diagnostics" in event) {
        event.diagnostics.forEach((diagnostic) => logDiagnostic(log, diagnostic));
    }
}

export function registerOutput(games: Games, log: vscode.LogOutputChannel): vscode.Disposable {
    return vscode.Disposable.from(
        registerCommand("graft.showOutput", () => log.show(true)),
        games.onDidStart((game) => log.info(`${game.name}: starting`)),
        games.onEvent(({ game, event }) => logEvent(log, game.name, event)),
    );
}
