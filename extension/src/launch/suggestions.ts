/** Works out how a folder's game is started: from its launch configurations, from CMake Tools, or from what is built. */

import { open, readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import * as vscode from "vscode";
import { expandPath } from "../settings";
import { isExecutable } from "../tools/search";
import { cmakeToolsRecipe, cmakeToolsVariables, expandCMakeTools, hasCMakeTools } from "./cmaketools";
import { conversionCaveats, convertLaunch, type ForeignLaunch, type Launch, launchFor } from "./configuration";
import { launchConfigurations } from "./launchfile";
import type { Recipe } from "./recipes";

export interface Suggestion {
    launch: Launch;
    /** Where it comes from, for the user. */
    origin: string;
    caveats?: string[];
}

const searchDepth = 3;
const maxFolders = 500;
const notAGame = /^\.|^node_modules$|^CMakeFiles$|^meson-private$|\.(so(\.\d+)*|o|a)$/;

function fromLaunchFile(folder: vscode.WorkspaceFolder): Suggestion[] {
    return launchConfigurations(folder).flatMap((foreign) => {
        const launch = convertLaunch(foreign);
        const origin = `from the ${foreign.type ?? ""} configuration in launch.json`;
        return launch ? [{ launch, origin, caveats: conversionCaveats(foreign) }] : [];
    });
}

function fromCMakeTools(folder: vscode.WorkspaceFolder): Suggestion[] {
    if (!hasCMakeTools(folder)) {
        return [];
    }
    const debugConfig = vscode.workspace.getConfiguration("cmake", folder).get<ForeignLaunch>("debugConfig");
    // CMake Tools builds the target when it is asked for this path.
    const launch = launchFor("CMake target", "${command:cmake.launchTargetPath}", {
        cwd: "${command:cmake.getLaunchTargetDirectory}",
        ...debugConfig,
    });
    return [{ launch, origin: "the launch target of CMake Tools" }];
}

async function isElf(path: string): Promise<boolean> {
    const file = await open(path);
    try {
        const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0);
        return buffer.toString("latin1") === "\x7fELF";
    } finally {
        await file.close();
    }
}

/** Reads the disk itself, because the editor's search leaves out build folders. Nearer programs come first. */
async function builtPrograms(root: string): Promise<string[]> {
    const programs = [];
    const folders = [{ path: root, depth: 0 }];
    for (const folder of folders) {
        const entries = await readdir(folder.path, { withFileTypes: true }).catch(() => []);
        for (const entry of entries.filter(({ name }) => !notAGame.test(name))) {
            const path = join(folder.path, entry.name);
            if (entry.isDirectory() && folder.depth < searchDepth && folders.length < maxFolders) {
                folders.push({ path, depth: folder.depth + 1 });
            } else if (entry.isFile() && isExecutable(path) && (await isElf(path).catch(() => false))) {
                programs.push(path);
            }
        }
    }
    return programs;
}

export function launchForProgram(program: string, folder: vscode.WorkspaceFolder): Launch {
    const inside = relative(folder.uri.fsPath, program);
    return launchFor(basename(program), inside.startsWith("../") ? program : `\${workspaceFolder}/${inside}`);
}

/** The configuration, made to start Graft's build of CMake Tools' launch target. Nothing if it is for another program. */
async function movedToTwin(launch: Launch, folder: vscode.WorkspaceFolder): Promise<Launch | undefined> {
    const { program, programFolder } = cmakeToolsVariables;
    const isTarget =
        /^\$\{command:cmake\.(getL|l)aunchTargetPath\}$/.test(launch.program ?? "") ||
        basename(launch.program ?? "") === basename((await expandCMakeTools({ program }, folder)).program);
    const cwd = launch.cwd?.replace(/\$\{command:cmake\.(getL|l)aunchTargetDirectory\}/, () => programFolder);
    return isTarget ? { ...launch, program, cwd } : undefined;
}

/** A configuration for what the recipe builds, which may be in another folder. Nothing if it has no such program. */
export async function movedTo(
    recipe: Recipe,
    launch: Launch,
    folder: vscode.WorkspaceFolder,
): Promise<Launch | undefined> {
    if (recipe === cmakeToolsRecipe) {
        return movedToTwin(launch, folder);
    }
    const { output } = recipe;
    const program = expandPath(launch.program ?? "", folder);
    const built = await builtPrograms(join(folder.uri.fsPath, output ?? "."));
    if (built.includes(program) || (!output && isExecutable(program))) {
        return launch;
    }
    const twin = built.find((each) => basename(each) === basename(program));
    if (twin) {
        return { ...launch, program: launchForProgram(twin, folder).program };
    }
    // A project may send its programs out of the build folder, to a bin beside the sources.
    return built.length === 0 && isExecutable(program) ? launch : undefined;
}

async function fromDisk(folder: vscode.WorkspaceFolder, output?: string): Promise<Suggestion[]> {
    const root = folder.uri.fsPath;
    const inOutput = output ? await builtPrograms(join(root, output)) : [];
    return (inOutput.length > 0 ? inOutput : await builtPrograms(root)).map((program) => ({
        launch: launchForProgram(program, folder),
        origin: relative(root, program),
    }));
}

/** The likeliest comes first. After a build by `recipe`, only its programs are offered. */
export async function suggestLaunches(folder: vscode.WorkspaceFolder, recipe?: Recipe): Promise<Suggestion[]> {
    const configured = [...fromLaunchFile(folder), ...fromCMakeTools(folder)];
    const built = recipe === cmakeToolsRecipe ? [] : await fromDisk(folder, recipe?.output);
    if (!recipe?.command) {
        return [...configured, ...built];
    }
    const moved = [];
    for (const suggestion of configured) {
        const launch = await movedTo(recipe, suggestion.launch, folder);
        moved.push(...(launch ? [{ ...suggestion, launch }] : []));
    }
    return [...moved, ...built];
}
