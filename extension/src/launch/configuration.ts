/** Launch configurations as text and data: Graft's own, how another debugger's becomes one, and adding one to a file. */

import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";
import type { GraftArguments } from "../protocol";

/** What Graft reads or writes in a configuration of type `graft`. */
export interface Launch extends GraftArguments {
    type: string;
    request: string;
    name: string;
    program?: string;
    args?: string[];
    cwd?: string;
    env?: Record<string, string> | string[];
    runInTerminal?: boolean;
    preLaunchTask?: string;
    noDebug?: boolean;
    pid?: number | string;
}

/** The fields in which Microsoft's C++ debugger, CodeLLDB, LLDB DAP and Native Debug say how to start a program. */
export interface ForeignLaunch {
    type?: string;
    request?: string;
    name?: string;
    program?: string;
    target?: string;
    args?: string[] | string;
    cwd?: string;
    env?: Record<string, string> | string[];
    environment?: { name: string; value: string }[];
    preLaunchTask?: string;
}

const nativeDebuggers = new Set(["cppdbg", "lldb", "lldb-dap", "lldb-vscode", "lldb-mi", "gdb"]);

export function launchFor(name: string, program: string, foreign: ForeignLaunch = {}): Launch {
    const listed = foreign.environment?.map(({ name, value }) => [name, value] as const) ?? [];
    return {
        type: "graft",
        request: "launch",
        name: `Graft: ${name}`,
        program,
        // A single string is meant for a shell, and Graft uses none.
        args: Array.isArray(foreign.args) ? foreign.args : [],
        cwd: foreign.cwd ?? "${workspaceFolder}",
        env: listed.length > 0 ? Object.fromEntries(listed) : foreign.env,
        preLaunchTask: foreign.preLaunchTask,
    };
}

/** Nothing, unless the configuration launches a native program. */
export function convertLaunch(foreign: ForeignLaunch): Launch | undefined {
    const program = foreign.program ?? foreign.target;
    const usable = nativeDebuggers.has(foreign.type ?? "") && foreign.request === "launch";
    return usable && program ? launchFor(foreign.name ?? "game", program, foreign) : undefined;
}

/** Puts a configuration first in a launch.json, whose comments stay. Returns nothing if the text is not valid. */
export function insertLaunch(launchJson: string, launch: Launch): string | undefined {
    const text = launchJson.trim() === "" ? '{\n    "version": "0.2.0"\n}\n' : launchJson;
    const errors: ParseError[] = [];
    const parsed = parse(text, errors, { allowTrailingComma: true }) as { configurations?: unknown } | null;
    if (errors.length > 0 || parsed?.constructor !== Object || !Array.isArray(parsed.configurations ?? [])) {
        return undefined;
    }
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "    ";
    const formattingOptions = { insertSpaces: indent !== "\t", tabSize: indent.length };
    return applyEdits(text, modify(text, ["configurations", 0], launch, { isArrayInsertion: true, formattingOptions }));
}
