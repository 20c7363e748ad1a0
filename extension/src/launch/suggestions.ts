/** Works out how a folder's game is started: from its launch configurations, from CMake Tools, or from what is built. */

import { existsSync } from "node:fs";
import { open, readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import * as vscode from "vscode";
import { isExecutable } from "../tools/search";
import { convertLaunch, type ForeignLaunch, type Launch, launchFor } from "./configuration";

export interface Suggestion {
    launch: Launch;
    /** Where it comes from, for the user. */
    origin: string;
}

const searchDepth = 3;
const maxFolders = 500;
const notAGame = /^\.|^node_modules$|^CMakeFiles$|^meson-private$|\.(so(\.\d+)*|o|a)$/;

export function launchConfigurations(folder: vscode.WorkspaceFolder): ForeignLaunch[] {
    const configured = vscode.workspace.getConfiguration("launch", folder).get("configurations");
    return Array.isArray(configured) ? (configured as ForeignLaunch[]) : [];
}

function fromLaunchFile(folder: vscode.WorkspaceFolder): Suggestion[] {
    return launchConfigurations(folder).flatMap((foreign) => {
        const launch = convertLaunch(foreign);
        return launch ? [{ launch, origin: `from the ${foreign.type ?? ""} configuration in launch.json` }] : [];
    });
}

function fromCMakeTools(folder: vscode.WorkspaceFolder): Suggestion[] {
    const installed = vscode.extensions.getExtension("ms-vscode.cmake-tools");
    if (!installed || !existsSync(join(folder.uri.fsPath, "CMakeLists.txt"))) {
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

/** The likeliest comes first. */
export async function suggestLaunches(folder: vscode.WorkspaceFolder): Promise<Suggestion[]> {
    const built = (await builtPrograms(folder.uri.fsPath)).map((program) => ({
        launch: launchForProgram(program, folder),
        origin: relative(folder.uri.fsPath, program),
    }));
    return [...fromLaunchFile(folder), ...fromCMakeTools(folder), ...built];
}
