/** Check This Build: asks `graft doctor` what stands between a launch configuration's game and a reload. */

import { execFile } from "node:child_process";
import * as vscode from "vscode";
import type { Games } from "../games";
import { describeError, notify, Trouble } from "../messages";
import type { Diagnostic, DoctorReport } from "../protocol";
import { expandPath, setting } from "../settings";
import { count } from "../text";
import type { Tools } from "../tools/tools";
import { logDiagnostic } from "../views/output";
import { runBuild } from "./build";
import { expandCMakeTools } from "./cmaketools";
import type { Launch } from "./configuration";
import { addBuildStepButton, fixFor, isBuildFault } from "./fixes";
import { writeLaunch } from "./launchfile";
import { fromScratch } from "./recipes";
import { restartButton } from "./restart";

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
    const { program = "" } = await expandCMakeTools(launch, folder);
    const command = /^\$\{command:(.+)\}$/.exec(program)?.[1];
    const answer = command && (await vscode.commands.executeCommand<string | null>(command));
    return expandPath(answer ?? program, folder);
}

async function examineProgram(tools: Tools, launch: Launch, folder: vscode.WorkspaceFolder): Promise<Diagnostic[]> {
    const program = await programPath(launch, folder);
    const database = launch.compileCommands ?? setting("compileCommands", folder);
    const args = ["--lldb-dap", tools.lldbDap(folder)];
    if (database) {
        args.push("--compile-commands", expandPath(database, folder));
    }
    const compiler = launch.compiler ?? setting("compiler", folder);
    if (compiler) {
        args.push("--compiler", compiler);
    }
    const safePoint = launch.safePoint ?? setting("safePoint", folder);
    if (safePoint) {
        args.push("--safe-point", safePoint);
    }
    return runDoctor(await tools.graft(folder), [...args, program], folder.uri.fsPath);
}

const showOutput = { title: "Show All", command: "graft.showOutput" };

export class Doctor {
    constructor(
        private readonly games: Games,
        private readonly tools: Tools,
        private readonly log: vscode.LogOutputChannel,
    ) {}

    /** With `mayRebuild`, objects from a build without Graft are replaced without a question. */
    async check(folder: vscode.WorkspaceFolder, launch: Launch, { mayRebuild = false } = {}): Promise<void> {
        const findings = await vscode.window.withProgress(
            { location: vscode.ProgressLocation.Window, title: "Graft is checking the build" },
            () => examineProgram(this.tools, launch, folder),
        );
        if (mayRebuild && launch.build && findings.some(isBuildFault)) {
            return this.rebuildAll(folder, launch);
        }
        this.log.info(`Checked "${launch.name}": ${count(findings.length, "finding")}`);
        findings.forEach((finding) => logDiagnostic(this.log, finding));
        // A task brings the program up to date at the next start.
        const holds = ({ code }: Diagnostic) => code !== "source-newer" || !launch.preLaunchTask;
        this.tell(folder, launch, findings.filter(holds));
    }

    async rebuildAll(folder: vscode.WorkspaceFolder, launch: Launch): Promise<void> {
        const { build } = await expandCMakeTools(launch, folder);
        if (!build) {
            throw new Trouble(`"${launch.name}" has no "build".`, addBuildStepButton(folder, launch));
        }
        await runBuild(await this.tools.graft(folder), folder, fromScratch(build));
        await this.check(folder, launch);
    }

    async chooseSafePoint(folder: vscode.WorkspaceFolder, launch: Launch): Promise<void> {
        const typed = await vscode.window.showInputBox({
            prompt: "A function that your game calls once a frame. Edits go in as it is entered.",
            value: launch.safePoint,
            ignoreFocusOut: true,
        });
        if (typed?.trim()) {
            const changed = { ...launch, safePoint: typed.trim() };
            await writeLaunch(folder, changed);
            await this.check(folder, changed);
        }
    }

    /** Findings that one button mends share a notification. */
    private tell(folder: vscode.WorkspaceFolder, launch: Launch, findings: Diagnostic[]): void {
        const blocks = ({ severity, code }: Diagnostic) => severity === "error" || code === "source-newer";
        const told = new Set<string>();
        for (const finding of [...findings.filter(blocks), ...findings.filter(({ severity }) => severity !== "info")]) {
            const fix = fixFor(finding, folder, launch);
            const key = JSON.stringify(fix ?? finding.code);
            if (!told.has(key)) {
                told.add(key);
                const verdict = finding.severity === "error" ? "This build can't reload yet. " : "";
                notify("warning", verdict + finding.message, ...(fix ? [fix] : []), showOutput);
            }
        }
        if (!findings.some(blocks)) {
            this.tellReady(folder, launch, findings.length);
        }
    }

    private tellReady(folder: vscode.WorkspaceFolder, launch: Launch, remarks: number): void {
        const running = this.games.all.find(
            ({ session }) => session.configuration.name === launch.name && session.workspaceFolder === folder,
        );
        const start = { title: "Start", command: "graft.start", arguments: [folder, launch.name] };
        const builds = launch.build ?? launch.preLaunchTask ?? launch.program?.includes("cmake.launchTargetPath");
        // Without a build, a header may be newer than the program, and doctor looks only at the sources.
        notify(
            "info",
            `"${launch.name}" ${builds ? "is ready to" : "can"} reload${remarks ? `, with ${count(remarks, "remark")}` : ""}.` +
                (builds ? "" : " It has no build step, so F5 starts the program as it was last built."),
            running ? restartButton(running) : start,
            ...(builds ? [] : [addBuildStepButton(folder, launch)]),
            ...(remarks ? [showOutput] : []),
        );
    }
}
