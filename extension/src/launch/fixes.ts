/** The button that mends each finding of `graft doctor`. A running game reports some of the same. */

import type * as vscode from "vscode";
import type { Diagnostic } from "../protocol";
import type { Folder } from "../settings";
import { findProgram } from "../tools/search";
import type { Launch } from "./configuration";

/** The findings that a full build under `graft build` puts right. */
const buildFaults = new Set([
    "database-broken",
    "database-missing",
    "debug-info-missing",
    "flags-missing",
    "link-time-optimized",
    "not-in-database",
    "source-newer",
    "types-incomplete",
]);

const packages: Partial<Record<string, { apt: string; dnf: string }>> = {
    "compiler-missing": { apt: "build-essential", dnf: "gcc gcc-c++" },
    "debugger-missing": { apt: "lldb-19", dnf: "lldb" },
    "front-end-missing": { apt: "libclang1-19 libclang-common-19-dev", dnf: "clang-libs" },
    "linker-missing": { apt: "binutils", dnf: "binutils" },
};

export const openLaunchFile: vscode.Command = {
    title: "Open launch.json",
    command: "workbench.action.debug.configure",
};

export function isBuildFault({ code }: Diagnostic): boolean {
    return buildFaults.has(code);
}

export function addBuildStepButton(folder: Folder, { name }: Launch): vscode.Command {
    return { title: "Add a Build Step", command: "graft.addBuildStep", arguments: [folder, name] };
}

/** Nothing for a diagnostic that is about an edit. */
export function fixFor(finding: Diagnostic, folder: Folder, launch: Launch): vscode.Command | undefined {
    const { code, message } = finding;
    const ofLaunch = (title: string, command: string) => ({ title, command, arguments: [folder, launch.name] });
    const clang = code === "compiler-missing" && /'[^']*clang[^'/]*'/.test(message);
    const missing = clang ? { apt: "clang", dnf: "clang" } : packages[code];
    if (missing) {
        const line = findProgram("dnf") ? `sudo dnf install ${missing.dnf}` : `sudo apt install ${missing.apt}`;
        return { title: "Install…", command: "graft.typeInTerminal", arguments: [line] };
    }
    if (launch.request !== "launch") {
        return undefined;
    }
    if (isBuildFault(finding) || code === "runtime-unloadable") {
        return launch.build ? ofLaunch("Rebuild Everything", "graft.rebuildAll") : addBuildStepButton(folder, launch);
    }
    const others: Partial<Record<string, vscode.Command>> = {
        "safe-point-absent": ofLaunch("Choose a Safe Point", "graft.chooseSafePoint"),
        "program-unreadable": { title: "Choose the Program", command: "graft.setUp", arguments: [folder] },
        "command-unusable": openLaunchFile,
    };
    return others[code];
}
