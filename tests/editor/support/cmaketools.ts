/**
 * An extension that stands in for CMake Tools, with the commands and the API that Graft and its test use. It runs the
 * real cmake. As in CMake Tools, the first question for the launch target asks for a kit, configures, and asks for a
 * target.
 */

import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";

interface Kit {
    name: string;
    compilers: { C: string };
}

export function activate(): object {
    const root = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
    const folder = join(root, "build");
    const read = (name: string) => readFileSync(join(root, name), "utf8");
    const cmake = (...args: string[]) => execFileSync("cmake", args, { cwd: root });
    const targets = () => [...read("CMakeLists.txt").matchAll(/add_executable\((\w+)/g)].map(([, name = ""]) => name);
    let kit: Kit | undefined;
    let target: string | undefined;

    async function selectKit(): Promise<void> {
        const kits = JSON.parse(read(".vscode/cmake-kits.json")) as Kit[];
        kit = await vscode.window.showQuickPick(kits.map((each) => ({ ...each, label: each.name })));
        rmSync(join(folder, "CMakeCache.txt"), { force: true });
        cmake("-S", root, "-B", folder, "-DCMAKE_BUILD_TYPE=Debug", `-DCMAKE_C_COMPILER=${kit?.compilers.C ?? ""}`);
    }

    async function selectLaunchTarget(): Promise<void> {
        target = await vscode.window.showQuickPick(targets());
    }

    vscode.commands.registerCommand("cmake.selectKit", selectKit);
    vscode.commands.registerCommand("cmake.selectLaunchTarget", selectLaunchTarget);
    vscode.commands.registerCommand("cmake.getLaunchTargetPath", async () => {
        await (kit ?? selectKit());
        await (target ?? selectLaunchTarget());
        return target ? join(folder, target) : null;
    });

    const project = {
        get codeModel() {
            const listed = targets().map((name) => ({ name, artifacts: [join(folder, name)] }));
            return { configurations: [{ projects: [{ targets: listed }] }] };
        },
        getBuildDirectory: () => Promise.resolve(folder),
        getActiveBuildType: () => Promise.resolve("Debug"),
    };
    return { getApi: () => ({ getProject: () => Promise.resolve(project) }) };
}
