/**
 * Restart: ends the game, builds it and launches it again. Breakpoints belong to the editor, so they stay.
 * The build is the configuration's preLaunchTask, which VS Code runs itself, or else the folder's build task.
 */

import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { registerCommand, showProblems, Trouble } from "../messages";
import { findBuildTask, runTask } from "./build";
import type { Launch } from "./configuration";
import { launchConfigurations } from "./suggestions";

export function restartButton(game: Game): vscode.Command {
    return { title: "Restart", command: "graft.restart", arguments: [game.session.id] };
}

function stop(session: vscode.DebugSession): Promise<void> {
    return new Promise((resolve, reject) => {
        const listener = vscode.debug.onDidTerminateDebugSession(({ id }) => {
            if (id === session.id) {
                listener.dispose();
                resolve();
            }
        });
        vscode.debug.stopDebugging(session).then(undefined, reject);
    });
}

async function buildAndLaunch({ workspaceFolder: folder, configuration }: vscode.DebugSession): Promise<void> {
    // The session's own copy has the settings and variables of its start filled in, so launch.json comes first.
    const written = folder && launchConfigurations(folder).find(({ name }) => name === configuration.name);
    const launch = { ...(written ?? configuration) } as Launch;
    const task = launch.preLaunchTask ? undefined : await findBuildTask(folder);
    if (task && !(await runTask(task))) {
        throw new Trouble(`The task "${task.name}" failed. Fix the build, then restart again.`, showProblems);
    }
    await vscode.debug.startDebugging(folder, launch, { noDebug: configuration.noDebug === true });
}

export function registerRestart(games: Games): vscode.Disposable {
    // A game that has ended can be restarted too, after a failed build or a fatal crash.
    let last: vscode.DebugSession | undefined;
    let restarting = false;

    async function restart(sessionId: unknown): Promise<void> {
        const game = games.find(typeof sessionId === "string" ? sessionId : undefined) ?? games.current;
        const session = game?.session ?? last;
        if (!session) {
            await vscode.commands.executeCommand("workbench.action.debug.start");
        } else if (session.configuration.request === "attach") {
            throw new Trouble(
                "This game was not launched from here. Restart it where it was started, and attach again.",
            );
        } else if (!restarting) {
            restarting = true;
            try {
                if (game) {
                    await stop(session);
                }
                last = session;
                await buildAndLaunch(session);
            } finally {
                restarting = false;
            }
        }
    }

    return vscode.Disposable.from(
        registerCommand("graft.restart", restart),
        games.onDidStart(({ session }) => {
            last = session;
            void vscode.commands.executeCommand("setContext", "graft.hasRun", true);
        }),
    );
}
