/** Check This Build: asks `graft doctor` what stands between a launch configuration's game and a reload. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { describeError, notify, Trouble } from "../messages";
import type { Diagnostic, DoctorReport } from "../protocol";
import { expandPath, setting } from "../settings";
import { count } from "../text";
import type { Tools } from "../tools/tools";
import { logDiagnostic } from "../views/output";
import { findBuildTask } from "./build";
import type { Launch } from "./configuration";

const timeoutMs = 60_000;

function runDoctor(graft: string, args: string[], cwd: string): Promise<Diagnostic[]> {
    return new Promise((resolve, reject) => {
        // Its status is 1 when it has findings, so the report alone tells whether it ran.
        execFile(graft, ["doctor", "--json", ...args], { cwd, timeout: timeoutMs }, (error, stdout, stderr) => {
            try {
                resolve((JSON.parse(stdout) as DoctorReport).diagnostics);
            } catch {
                reject(new Trouble(`graft doctor failed: ${stderr.trim() || describeError(error)}`));
            }
        });
    });
}

async function programPath(launch: Launch, folder: vscode.WorkspaceFolder): Promise<string> {
    const program = launch.program ?? "";
    const command = /^\$\{command:(.+)\}$/.exec(program)?.[1];
    const answer = command && (await vscode.commands.executeCommand<string | null>(command));
    return expandPath(answer ?? program, folder);
}

async function examineProgram(tools: Tools, launch: Launch, folder: vscode.WorkspaceFolder): Promise<Diagnostic[]> {
    const program = await programPath(launch, folder);
    if (!existsSync(program)) {
        throw new Trouble(
            `${program} is not built yet. Build it with the flags that \`graft flags\` prints, ` +
                "then run Graft: Check This Build.",
            { title: "Show Me How", command: "graft.walkthrough" },
        );
    }
    const database = launch.compileCommands ?? setting("compileCommands", folder);
    const args = ["--lldb-dap", tools.lldbDap(folder)];
    if (database) {
        args.push("--compile-commands", expandPath(database, folder));
    }
    const compiler = launch.compiler ?? setting("compiler", folder);
    if (compiler) {
        args.push("--compiler", compiler);
    }
    return runDoctor(await tools.graft(folder), [...args, program], folder.uri.fsPath);
}

export async function checkBuild(
    tools: Tools,
    log: vscode.LogOutputChannel,
    launch: Launch,
    folder: vscode.WorkspaceFolder,
): Promise<void> {
    const findings = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: "Graft is checking the build" },
        () => examineProgram(tools, launch, folder),
    );
    log.info(`Checked "${launch.name}": ${count(findings.length, "finding")}`);
    findings.forEach((finding) => logDiagnostic(log, finding));
    const builds = launch.preLaunchTask ?? launch.program?.includes("cmake.launchTargetPath");
    if (!builds && !(await findBuildTask(folder))) {
        log.info("This folder has no build task, so Restart will not rebuild. Add one with Tasks: Configure Task.");
    }

    const showOutput = { title: "Show All", command: "graft.showOutput" };
    const errors = findings.filter(({ severity }) => severity === "error");
    if (errors[0]) {
        const more = findings.length > 1 ? ` (and ${findings.length - 1} more)` : "";
        notify("warning", `This build can't reload yet. ${errors[0].message}${more}`, showOutput);
    } else {
        const limits = findings.length > 0 ? `, with ${count(findings.length, "remark")}` : "";
        const start = { title: "Start", command: "graft.start", arguments: [folder, launch.name] };
        notify("info", `"${launch.name}" is ready to reload${limits}.`, start, ...(limits ? [showOutput] : []));
    }
}
