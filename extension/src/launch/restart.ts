/**
 * Restart, and Build and Reload. Breakpoints belong to the editor, so they stay.
 *
 * With `build` in the configuration, Graft builds while the game runs on, and restarts it only if that succeeds.
 * Otherwise the game ends first, and the build is the preLaunchTask, which VS Code runs itself, or else the folder's
 * build task. With none of them, a restart that would lose saved edits asks first.
 */

import { statSync } from "node:fs";
import * as vscode from "vscode";
import type { Game, Games } from "../games";
import { describeError, registerCommand, showProblems, Trouble } from "../messages";
import { fileNames } from "../text";
import { findBuildTask, runTask } from "./build";
import { expandCMakeTools, followsCMakeTools } from "./cmaketools";
import type { Launch } from "./configuration";
import { addBuildStepButton } from "./fixes";
import { findLaunch } from "./launchfile";

export function buildAndReloadButton(game: Game): vscode.Command {
    return { title: "Build and Reload", command: "graft.buildAndReload", arguments: [game.session.id] };
}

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

/** The session's own copy has the settings and variables of its start filled in, so launch.json comes first. */
function launchOf({ workspaceFolder, configuration }: vscode.DebugSession): Launch {
    return { ...(findLaunch(workspaceFolder, configuration.name) ?? configuration) };
}

/** What a restart in place would not read again. */
function startingPoint(session: vscode.DebugSession): string {
    return JSON.stringify([launchOf(session), vscode.workspace.getConfiguration("graft", session.workspaceFolder)]);
}

/** Whether another kit, preset or launch target has been selected since the game started. */
async function hasOtherSelection({ session, launch }: Game): Promise<boolean> {
    if (!followsCMakeTools(launchOf(session))) {
        return false;
    }
    const { program, build } = await expandCMakeTools(launchOf(session), session.workspaceFolder);
    return program !== launch.program || build !== launch.build;
}

function modifiedAt(file: string): number {
    return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function requireUpToDate({ session, launch, editedFiles }: Game): void {
    const newer = [...editedFiles].filter((file) => modifiedAt(file) > modifiedAt(launch.program ?? ""));
    if (newer.length > 0) {
        throw new Trouble(
            `"${launch.name}" has no build step, so a restart would run the game without your edits to ` +
                `${fileNames(newer)}.`,
            addBuildStepButton(session.workspaceFolder, launch),
            { title: "Restart Anyway", command: "graft.restart", arguments: [session.id, "anyway"] },
        );
    }
}

async function relaunch(session: vscode.DebugSession, game: Game | undefined, anyway: boolean): Promise<void> {
    const launch = launchOf(session);
    const builds = Boolean(launch.build ?? launch.preLaunchTask);
    const task = builds ? undefined : await findBuildTask(session.workspaceFolder);
    if (game && !builds && !task && !anyway && !launch.program?.includes("${command:")) {
        requireUpToDate(game);
    }
    if (game) {
        await stop(session);
    }
    if (task && !(await runTask(task))) {
        throw new Trouble(`The task "${task.name}" failed. Fix the build, then restart again.`, showProblems);
    }
    const noDebug = session.configuration.noDebug === true;
    await vscode.debug.startDebugging(session.workspaceFolder, launch, { noDebug });
}

async function restartInPlace(game: Game): Promise<void> {
    const listed = new Map(game.status?.modules.map(({ name, enabled }) => [name, enabled]));
    const names = new Set([...(game.launch.disabledModules ?? []), ...listed.keys()]);
    const disabledModules = [...names].filter((name) => listed.get(name) !== true);
    try {
        await game.request("restart", { arguments: { ...game.launch, disabledModules } });
    } catch (error) {
        throw new Trouble(`Not restarted. ${describeError(error)}`, showProblems);
    }
}

async function buildAndReload(games: Games, sessionId: unknown): Promise<void> {
    const game = games.find(typeof sessionId === "string" ? sessionId : undefined) ?? games.requireReady()[0];
    if (!game.launch.build) {
        throw new Trouble(
            `"${game.name}" was started with no "build", so Graft doesn't know how to build it.`,
            addBuildStepButton(game.session.workspaceFolder, game.launch),
        );
    }
    await vscode.workspace.saveAll(false);
    await game.request("graft/reload", { all: false, build: true });
}

export function registerRestart(games: Games): vscode.Disposable {
    // A game that has ended can be restarted too, after a failed build or a fatal crash.
    let last: vscode.DebugSession | undefined;
    let restarting = false;
    const startedFrom = new WeakMap<Game, string>();

    async function restart(sessionId: unknown, how: unknown): Promise<void> {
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
                last = session;
                await vscode.workspace.saveAll(false);
                const { build, preLaunchTask, envFile } = launchOf(session);
                const inPlace = build && !preLaunchTask && !envFile && game?.status?.ready;
                await (inPlace && startedFrom.get(game) === startingPoint(session) && !(await hasOtherSelection(game))
                    ? restartInPlace(game)
                    : relaunch(session, game, how === "anyway"));
            } finally {
                restarting = false;
            }
        }
    }

    return vscode.Disposable.from(
        registerCommand("graft.restart", restart),
        registerCommand("graft.buildAndReload", (sessionId: unknown) => buildAndReload(games, sessionId)),
        games.onDidStart((game) => {
            last = game.session;
            startedFrom.set(game, startingPoint(game.session));
            void vscode.commands.executeCommand("setContext", "graft.hasRun", true);
        }),
    );
}
