/**
 * The debug type `graft`. Its adapter is `graft dap`. A launch configuration is completed in two steps, between which
 * VS Code substitutes variables and runs the preLaunchTask: first the tools are found and the settings fill what it
 * leaves out, and then its program or process is checked.
 */

import { existsSync, readFileSync } from "node:fs";
import * as vscode from "vscode";
import type { Games } from "../games";
import { describeError, showError, Trouble } from "../messages";
import type { GraftArguments } from "../protocol";
import { expandPath, type Folder, folderPath, setting } from "../settings";
import type { Tools } from "../tools/tools";
import type { DisabledModules } from "../views/disabled";
import { expandCMakeTools } from "./cmaketools";
import type { Launch } from "./configuration";
import { mergeEnvironment } from "./environment";
import { addBuildStepButton, openLaunchFile } from "./fixes";
import { pickProcess, programOf } from "./processes";
import { suggestLaunches } from "./suggestions";

function argumentsFromSettings(folder: Folder): GraftArguments {
    return {
        folder: folderPath(folder),
        watch: false,
        compileCommands: setting("compileCommands", folder) || undefined,
        extraFlags: setting("extraFlags", folder),
        compiler: setting("compiler", folder) || undefined,
        flags: setting("flags", folder).length > 0 ? setting("flags", folder) : undefined,
        recoverUnguarded: setting("recoverUnguarded", folder),
        safePoint: setting("safePoint", folder) || undefined,
    };
}

function environmentOf({ env, envFile }: Launch, folder: Folder): Launch["env"] {
    try {
        return envFile ? mergeEnvironment(readFileSync(expandPath(envFile, folder), "utf8"), env) : env;
    } catch (error) {
        throw new Trouble(`"envFile" can't be read: ${describeError(error)}`, openLaunchFile);
    }
}

function completeLaunch(launch: Launch, folder: Folder): Launch {
    if (!launch.program) {
        throw new Trouble(`"${launch.name}" has no "program". Set it to the game's executable.`, openLaunchFile);
    }
    const program = expandPath(launch.program, folder);
    if (!launch.build && !existsSync(program)) {
        throw new Trouble(
            `${program} does not exist. Build the game, or correct "program" in the launch configuration.`,
            addBuildStepButton(folder, launch),
            { title: "Run Build Task", command: "workbench.action.tasks.build" },
            openLaunchFile,
        );
    }
    return { ...launch, program, cwd: expandPath(launch.cwd ?? ".", folder), env: environmentOf(launch, folder) };
}

async function completeAttach(launch: Launch, folder: Folder): Promise<Launch | undefined> {
    const chosen = launch.pid ?? (await pickProcess());
    if (chosen === undefined) {
        return undefined;
    }
    const pid = Number(chosen);
    if (!Number.isInteger(pid) || pid <= 0) {
        throw new Trouble(`"pid" must be a process id, not "${chosen}". Leave it out to pick a game.`, openLaunchFile);
    }
    return { ...launch, pid, program: launch.program ? expandPath(launch.program, folder) : await programOf(pid) };
}

class Configurations implements vscode.DebugConfigurationProvider {
    constructor(
        private readonly tools: Tools,
        private readonly disabled: DisabledModules,
    ) {}

    /** The contents of a new launch.json. */
    async provideDebugConfigurations(folder: Folder): Promise<Launch[]> {
        const suggested = folder ? await suggestLaunches(folder) : [];
        return [
            suggested[0]?.launch ?? {
                type: "graft",
                request: "launch",
                name: "Graft: game",
                program: "${workspaceFolder}/build/game",
                args: [],
                cwd: "${workspaceFolder}",
            },
        ];
    }

    async resolveDebugConfiguration(folder: Folder, launch: Partial<Launch>): Promise<Launch | undefined> {
        if (!launch.request) {
            // F5 with no launch.json.
            void vscode.commands.executeCommand("graft.setUp", folder);
            return undefined;
        }
        try {
            const graft = await this.tools.graft(folder);
            this.tools.lldbDap(folder);
            void this.tools.checkLibclang(graft);
            const disabledModules = this.disabled.of(folder, launch.name ?? "") ?? launch.disabledModules;
            const expanded = await expandCMakeTools(launch as Launch, folder);
            return { ...argumentsFromSettings(folder), ...expanded, disabledModules };
        } catch (error) {
            showError(error);
            return undefined;
        }
    }

    async resolveDebugConfigurationWithSubstitutedVariables(
        folder: Folder,
        launch: Launch,
    ): Promise<Launch | undefined> {
        try {
            const compileCommands = launch.compileCommands && expandPath(launch.compileCommands, folder);
            const complete = launch.request === "attach" ? completeAttach : completeLaunch;
            return await complete({ ...launch, compileCommands }, folder);
        } catch (error) {
            showError(error);
            return undefined;
        }
    }
}

export function registerDebugger(games: Games, tools: Tools, disabled: DisabledModules): vscode.Disposable {
    return vscode.Disposable.from(
        vscode.debug.registerDebugConfigurationProvider("graft", new Configurations(tools, disabled)),
        vscode.debug.registerDebugAdapterDescriptorFactory("graft", {
            createDebugAdapterDescriptor: async (session) => {
                const folder = session.workspaceFolder;
                const args = ["dap", "--lldb-dap", tools.lldbDap(folder)];
                const adapter = games.start(session, await tools.graft(folder), args, folderPath(folder));
                return new vscode.DebugAdapterInlineImplementation(adapter);
            },
        }),
    );
}
