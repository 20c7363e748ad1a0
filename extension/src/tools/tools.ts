/** Finds graft, lldb-dap and libclang for a workspace folder. When one is missing, the error says how to get it. */

import type * as vscode from "vscode";
import { describeError, notify, openSetting, Trouble } from "../messages";
import { expandPath, type Folder, setting } from "../settings";
import { installBundle, lastingFolder } from "./bundle";
import { findLibclangProblem } from "./libclang";
import { findLldbDap, findProgram, isExecutable } from "./search";

/** The program that a setting names by its path or its name, or nothing if the setting is empty. */
function chosenProgram(name: "path" | "lldbDapPath", folder: Folder): string | undefined {
    const chosen = setting(name, folder);
    if (!chosen) {
        return undefined;
    }
    const program = chosen.includes("/") ? expandPath(chosen, folder) : findProgram(chosen);
    if (!program || !isExecutable(program)) {
        throw new Trouble(
            `The setting graft.${name} names ${program ?? chosen}, which is not a program. Correct it, or clear it.`,
            openSetting(name),
        );
    }
    return program;
}

export class Tools {
    private installing: Promise<string | undefined> | undefined;
    private warnedOfLibclang = false;

    constructor(private readonly context: vscode.ExtensionContext) {}

    /** The setting's, else the one that the extension carries, else the one in PATH. */
    async graft(folder: Folder): Promise<string> {
        const graft = chosenProgram("path", folder) ?? (await this.bundled()) ?? findProgram("graft");
        if (!graft) {
            throw new Trouble(
                "The graft program was not found. Install Graft so that it is in PATH, or set graft.path.",
                openSetting("path"),
            );
        }
        return graft;
    }

    lldbDap(folder: Folder): string {
        const lldbDap = chosenProgram("lldbDapPath", folder) ?? findLldbDap();
        if (!lldbDap) {
            throw new Trouble(
                "lldb-dap was not found. Install LLDB 19 or newer (on Debian and Ubuntu: sudo apt install lldb-19), " +
                    "or set graft.lldbDapPath.",
                openSetting("lldbDapPath"),
            );
        }
        return lldbDap;
    }

    /** Most edits go in without libclang, so this only warns, and once. */
    async checkLibclang(graft: string): Promise<void> {
        const problem = await findLibclangProblem(graft);
        if (problem && !this.warnedOfLibclang) {
            this.warnedOfLibclang = true;
            notify("warning", `Graft will refuse some edits, such as those to a running function: ${problem}`, {
                title: "Open Terminal",
                command: "workbench.action.terminal.new",
            });
        }
    }

    private async bundled(): Promise<string | undefined> {
        try {
            this.installing ??= installBundle(this.context.asAbsolutePath("graft"), lastingFolder());
            return await this.installing;
        } catch (error) {
            throw new Trouble(
                `Graft could not be copied to ${lastingFolder()}: ${describeError(error)}. ` +
                    "Make that folder writable, or set graft.path.",
                openSetting("path"),
            );
        } finally {
            this.installing = undefined;
        }
    }
}
