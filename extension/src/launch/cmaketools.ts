/**
 * Follows what the user has selected in Microsoft's CMake Tools: the kit or preset, the variant and the launch target.
 *
 * A launch configuration holds `${cmakeTools:…}` variables, which are filled in at each start. They stand for the
 * launch target in a twin of CMake Tools' build folder, and for the command that builds it.
 */

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import { Trouble } from "../messages";
import { realPath } from "../paths";
import type { Folder } from "../settings";
import { prepareTwin, readCache } from "./cmakecache";
import type { Launch } from "./configuration";
import type { Recipe } from "./recipes";

/** The part of CMake Tools' API that is used. Its reference is the npm package vscode-cmake-tools. */
interface Project {
    codeModel?: { configurations: { projects: { targets: { name: string; artifacts?: string[] }[] }[] }[] };
    configurePreset?: { name: string };
    getBuildDirectory(): Promise<string | undefined>;
    getActiveBuildType(): Promise<string | undefined>;
}

interface Exports {
    getApi?(version: number): { getProject(uri: vscode.Uri): Promise<Project | undefined> };
}

const extensionId = "ms-vscode.cmake-tools";

export const cmakeToolsVariables = {
    program: "${cmakeTools:program}",
    programFolder: "${cmakeTools:programFolder}",
    build: "${cmakeTools:build}",
};

type Values = typeof cmakeToolsVariables;

export const cmakeToolsRecipe: Recipe = { label: "CMake Tools", command: cmakeToolsVariables.build };

/** Whether CMake Tools is installed, and has a project in the folder. */
export function hasCMakeTools(folder: vscode.WorkspaceFolder): boolean {
    const source = vscode.workspace.getConfiguration("cmake", folder).inspect("sourceDirectory");
    const isElsewhere = Boolean(source?.workspaceFolderValue ?? source?.workspaceValue);
    const hasProject = isElsewhere || existsSync(join(folder.uri.fsPath, "CMakeLists.txt"));
    return hasProject && vscode.extensions.getExtension(extensionId) !== undefined;
}

async function openProject(folder: vscode.WorkspaceFolder): Promise<Project> {
    const exports = await vscode.extensions.getExtension<Exports | undefined>(extensionId)?.activate();
    if (!exports?.getApi) {
        throw new Trouble(
            "This launch configuration follows CMake Tools, which is not installed or is too old.",
            { title: "Show CMake Tools", command: "workbench.extensions.search", arguments: [`@id:${extensionId}`] },
            { title: "Set Up Without It", command: "graft.setUp", arguments: [folder] },
        );
    }
    const project = await exports.getApi(1).getProject(folder.uri);
    if (!project) {
        throw new Trouble(`CMake Tools has no project in ${folder.name}.`);
    }
    return project;
}

async function askCMakeTools(folder: vscode.WorkspaceFolder): Promise<Values> {
    const project = await openProject(folder);
    // This configures the user's folder if need be, and asks for what is not selected yet. It builds nothing.
    const path = await vscode.commands.executeCommand<string | null>("cmake.getLaunchTargetPath", folder);
    const original = await project.getBuildDirectory();
    if (!path || !original) {
        throw new Trouble(
            "CMake Tools has no launch target. The project must configure without errors, and have an executable.",
            { title: "Configure", command: "cmake.configure", arguments: [folder] },
        );
    }
    if (realPath(readCache(original).get("CMAKE_HOME_DIRECTORY")?.value ?? "") === realPath(original)) {
        throw new Trouble(
            'CMake Tools builds among the sources, so Graft can\'t build apart from it. Choose "CMake, as configured".',
            { title: "Set Up", command: "graft.setUp", arguments: [folder] },
        );
    }
    const targets = project.codeModel?.configurations.flatMap(({ projects }) => projects.flatMap((p) => p.targets));
    const twin = prepareTwin(original, {
        preset: project.configurePreset?.name,
        configuration: await project.getActiveBuildType(),
        target: targets?.find(({ artifacts }) => artifacts?.includes(path))?.name,
    });
    const program = twin.translate(path);
    return { program, programFolder: dirname(program), build: twin.command };
}

export function followsCMakeTools({ program, cwd, build }: Partial<Launch>): boolean {
    return [program, cwd, build].some((text) => text?.includes("${cmakeTools:"));
}

/** Fills in the variables of `program`, `cwd` and `build`. CMake Tools is asked only if there are some. */
export async function expandCMakeTools<T extends Partial<Launch>>(launch: T, folder: Folder): Promise<T> {
    const home = folder ?? vscode.workspace.workspaceFolders?.[0];
    if (!home || !followsCMakeTools(launch)) {
        return launch;
    }
    const values = await askCMakeTools(home);
    const expand = (text: string | undefined) =>
        text?.replace(/\$\{cmakeTools:(program|programFolder|build)\}/g, (_, name: keyof Values) => values[name]);
    return { ...launch, program: expand(launch.program), cwd: expand(launch.cwd), build: expand(launch.build) };
}
