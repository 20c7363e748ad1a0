/**
 * Set Up This Workspace: asks how the game is built, builds it, asks which program it is, writes the launch
 * configuration, and says what else it needs. Add a Build Step does the same for a configuration that exists.
 */

import { dirname, join } from "node:path";
import * as vscode from "vscode";
import { notify, registerCommand, Trouble } from "../messages";
import { expandPath } from "../settings";
import { withoutIcons } from "../text";
import type { Tools } from "../tools/tools";
import { runBuild } from "./build";
import { cmakeToolsRecipe, cmakeToolsVariables, expandCMakeTools, hasCMakeTools } from "./cmaketools";
import type { Launch } from "./configuration";
import type { Doctor } from "./doctor";
import { findLaunch, graftLaunches, launchConfigurations, writeLaunch } from "./launchfile";
import { findRecipes, makeOwnFolder, ownBuildFolder, ownSuffix, type Recipe, type WrittenTask } from "./recipes";
import { launchForProgram, movedTo, type Suggestion, suggestLaunches } from "./suggestions";

type Folder = vscode.WorkspaceFolder;

const noBuild: Recipe = { label: "Don't build it", command: "" };

async function pickFolder(): Promise<Folder | undefined> {
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (folders.length === 0) {
        throw new Trouble("Open your game's folder first.", {
            title: "Open Folder",
            command: "workbench.action.files.openFolder",
        });
    }
    return folders.length === 1 ? folders[0] : vscode.window.showWorkspaceFolderPick();
}

async function pickRecipe(folder: Folder, mayDecline: boolean): Promise<Recipe | undefined> {
    const tasks = vscode.workspace.getConfiguration("tasks", folder).get("tasks");
    const recipes = findRecipes(folder.uri.fsPath, Array.isArray(tasks) ? (tasks as WrittenTask[]) : []);
    const followed = { label: cmakeToolsRecipe.label, description: "with its kit or preset, and its launch target" };
    const items = [
        ...(hasCMakeTools(folder) ? [{ ...followed, recipe: cmakeToolsRecipe }] : []),
        ...recipes.map((recipe) => ({
            label: withoutIcons(recipe.label),
            description: withoutIcons(recipe.command),
            recipe,
        })),
        { label: "$(terminal) Another command…", recipe: undefined },
        ...(mayDecline ? [{ ...noBuild, description: "my own build has Graft's flags", recipe: noBuild }] : []),
    ];
    const picked = await vscode.window.showQuickPick(items, { placeHolder: "How is your game built?" });
    if (!picked || picked.recipe) {
        return picked?.recipe;
    }
    const command = await vscode.window.showInputBox({
        prompt: "The shell command that builds your game. It runs in the workspace folder.",
        value: recipes[0]?.command,
        ignoreFocusOut: true,
    });
    const output = command?.includes(ownBuildFolder) ? ownBuildFolder : undefined;
    return command?.trim() ? { label: command, command, output } : undefined;
}

async function pickProgram(folder: Folder, recipe: Recipe): Promise<Suggestion | undefined> {
    const items = (await suggestLaunches(folder, recipe)).map((suggestion) => ({
        label: withoutIcons(suggestion.launch.name.replace(/^Graft: /, "")),
        description: withoutIcons(suggestion.origin),
        suggestion,
    }));
    const browse = { label: "$(folder-opened) Another program…", suggestion: undefined };
    // The build has taken its time, and the user may be in another window.
    const options = { placeHolder: "Which is your game?", ignoreFocusOut: true };
    const picked = await vscode.window.showQuickPick([...items, browse], options);
    if (picked !== browse) {
        return picked?.suggestion;
    }
    const [program] =
        (await vscode.window.showOpenDialog({ defaultUri: folder.uri, title: "The game's program" })) ?? [];
    return program && { launch: launchForProgram(program.fsPath, folder), origin: "" };
}

/** The folder's configuration of the same name and program, or else this one under a name that is free. */
function placeAmongOthers(launch: Launch, folder: Folder): Launch {
    const path = ({ program }: Launch) => expandPath(program ?? "", folder);
    const isSame = (other: Launch) => other.name.startsWith(launch.name) && path(other) === path(launch);
    const taken = new Set(launchConfigurations(folder).map(({ name }) => name));
    let { name } = launch;
    for (let number = 2; taken.has(name); number++) {
        name = `${launch.name} (${number})`;
    }
    return graftLaunches(folder).find(isSame) ?? { ...launch, name };
}

async function pickLaunch(folder: Folder, name: string | undefined): Promise<Launch | undefined> {
    const items = graftLaunches(folder)
        .filter((launch) => name === undefined || launch.name === name)
        .map((launch) => ({ label: withoutIcons(launch.name), launch }));
    if (items.length === 0) {
        const what = name === undefined ? "Graft launch configuration" : `launch configuration "${name}"`;
        throw new Trouble(`This folder has no ${what}.`, { title: "Set Up", command: "graft.setUp" });
    }
    return (items.length > 1 ? await vscode.window.showQuickPick(items) : items[0])?.launch;
}

/** The line is typed and not run: that is for the user to do. */
function typeInTerminal(line: string): void {
    const terminal = vscode.window.createTerminal("Graft");
    terminal.sendText(line, false);
    terminal.show();
}

class Setup {
    constructor(
        private readonly tools: Tools,
        private readonly doctor: Doctor,
    ) {}

    async setUp(folder: Folder): Promise<void> {
        const recipe = await pickRecipe(folder, true);
        if (!recipe) {
            return;
        }
        await this.build(folder, recipe, { title: "Set Up Again", command: "graft.setUp", arguments: [folder] });
        const picked = await pickProgram(folder, recipe);
        if (picked) {
            await this.finish(folder, placeAmongOthers(picked.launch, folder), recipe, picked.caveats);
        }
    }

    async addBuildStep(folder: Folder, launch: Launch): Promise<void> {
        const recipe = await pickRecipe(folder, false);
        if (!recipe) {
            return;
        }
        const again = { title: "Try Again", command: "graft.addBuildStep", arguments: [folder, launch.name] };
        await this.build(folder, recipe, again);
        const moved = await movedTo(recipe, launch, folder);
        const program = moved?.program ?? (await pickProgram(folder, recipe))?.launch.program;
        if (program) {
            const beside =
                program === cmakeToolsVariables.program ? cmakeToolsVariables.programFolder : dirname(program);
            const cwd = /\$\{(command:cmake\.|cmakeTools:)/.test(launch.cwd ?? "") ? beside : launch.cwd;
            await this.finish(folder, { ...launch, program, cwd }, recipe);
        }
    }

    async check(folder: Folder, launch: Launch): Promise<void> {
        const { build } = await expandCMakeTools(launch, folder);
        if (build) {
            await runBuild(await this.tools.graft(folder), folder, build);
        }
        await this.doctor.check(folder, launch);
    }

    private async build(folder: Folder, { command, output }: Recipe, again: vscode.Command): Promise<void> {
        if (output?.endsWith(ownSuffix)) {
            makeOwnFolder(join(folder.uri.fsPath, output));
        }
        const { build } = await expandCMakeTools({ build: command }, folder);
        if (build) {
            await runBuild(await this.tools.graft(folder), folder, build, again);
        }
    }

    private async finish(folder: Folder, chosen: Launch, { command }: Recipe, caveats: string[] = []): Promise<void> {
        // A task that built first would leave nothing to compile with Graft's flags.
        const launch = command ? { ...chosen, build: command, preLaunchTask: undefined } : chosen;
        await writeLaunch(folder, launch);
        const replaced = chosen.preLaunchTask !== launch.preLaunchTask;
        const task = replaced ? [`Its "build" takes the place of the task "${chosen.preLaunchTask ?? ""}".`] : [];
        if (task.length + caveats.length > 0) {
            notify("info", [`"${launch.name}" is in launch.json.`, ...task, ...caveats].join(" "));
        }
        await this.doctor.check(folder, findLaunch(folder, launch.name) ?? launch, { mayRebuild: true });
    }
}

export function registerSetup(context: vscode.ExtensionContext, tools: Tools, doctor: Doctor): vscode.Disposable {
    const setup = new Setup(tools, doctor);
    /** A button names the folder and the configuration. The palette names neither. */
    const onLaunch =
        (act: (folder: Folder, launch: Launch) => Promise<void>) => async (given?: Folder, name?: string) => {
            const folder = given?.uri ? given : await pickFolder();
            const launch = folder && (await pickLaunch(folder, name));
            if (launch) {
                await act(folder, launch);
            }
        };
    return vscode.Disposable.from(
        registerCommand("graft.setUp", async (given?: Folder) => {
            const folder = given?.uri ? given : await pickFolder();
            return folder && setup.setUp(folder);
        }),
        registerCommand("graft.addBuildStep", onLaunch(setup.addBuildStep.bind(setup))),
        registerCommand("graft.doctor", onLaunch(setup.check.bind(setup))),
        registerCommand("graft.rebuildAll", onLaunch(doctor.rebuildAll.bind(doctor))),
        registerCommand("graft.chooseSafePoint", onLaunch(doctor.chooseSafePoint.bind(doctor))),
        registerCommand("graft.typeInTerminal", typeInTerminal),
        registerCommand("graft.start", (folder: Folder, name: string) => vscode.debug.startDebugging(folder, name)),
        registerCommand("graft.walkthrough", () =>
            vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`),
        ),
    );
}
