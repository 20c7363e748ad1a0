/** Launch configurations as text and data: Graft's own, how another debugger's becomes one, and adding one to a file. */

import { applyEdits, type JSONPath, modify, parse, type ParseError } from "jsonc-parser";
import type { GraftArguments } from "../protocol";
import { splitWords } from "./shell";

/** What Graft reads or writes in a configuration of type `graft`. */
export interface Launch extends GraftArguments {
    type: string;
    request: string;
    name: string;
    program?: string;
    args?: string[];
    cwd?: string;
    env?: Record<string, string> | string[];
    envFile?: string;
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
    arguments?: string;
    cwd?: string;
    env?: Record<string, string> | string[];
    envFile?: string;
    environment?: { name: string; value: string }[];
    preLaunchTask?: string;
}

const nativeDebuggers = new Set(["cppdbg", "lldb", "lldb-dap", "lldb-vscode", "lldb-mi", "gdb"]);

export function launchFor(name: string, program: string, foreign: ForeignLaunch = {}): Launch {
    const listed = foreign.environment?.map(({ name, value }) => [name, value] as const) ?? [];
    const args = foreign.args ?? foreign.arguments ?? [];
    return {
        type: "graft",
        request: "launch",
        name: `Graft: ${name}`,
        program,
        args: Array.isArray(args) ? args : splitWords(args).words,
        cwd: foreign.cwd ?? "${workspaceFolder}",
        env: listed.length > 0 ? Object.fromEntries(listed) : foreign.env,
        ...(foreign.envFile && { envFile: foreign.envFile }),
        preLaunchTask: foreign.preLaunchTask,
    };
}

/** What the user should know of the difference between a configuration and its conversion. */
export function conversionCaveats(foreign: ForeignLaunch): string[] {
    const args = foreign.args ?? foreign.arguments;
    return typeof args === "string" && splitWords(args).needsShell
        ? [`No shell reads its "args", so check them: redirections, wildcards and variables stay text.`]
        : [];
}

/** Nothing, unless the configuration launches a native program. */
export function convertLaunch(foreign: ForeignLaunch): Launch | undefined {
    const program = foreign.program ?? foreign.target;
    const usable = nativeDebuggers.has(foreign.type ?? "") && foreign.request === "launch";
    return usable && program ? launchFor(foreign.name ?? "game", program, foreign) : undefined;
}

interface LaunchFile {
    configurations?: (Record<string, unknown> | null)[];
    compounds?: (Record<string, unknown> | null)[];
}

function parseLaunchFile(text: string): LaunchFile | undefined {
    const errors: ParseError[] = [];
    const parsed = parse(text, errors, { allowTrailingComma: true }) as LaunchFile | null;
    const isValid = errors.length === 0 && parsed?.constructor === Object && Array.isArray(parsed.configurations ?? []);
    return isValid ? parsed : undefined;
}

/** Sets a value, or removes it if it is undefined, with the file's own indentation. */
function setValue(text: string, path: JSONPath, value: unknown, isArrayInsertion = false): string {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "    ";
    const formattingOptions = { insertSpaces: indent !== "\t", tabSize: indent.length };
    return applyEdits(text, modify(text, path, value, { isArrayInsertion, formattingOptions }));
}

/** Puts a configuration first in a launch.json, whose comments stay. Returns nothing if the text is not valid. */
export function insertLaunch(launchJson: string, launch: Launch): string | undefined {
    const text = launchJson.trim() === "" ? '{\n    "version": "0.2.0"\n}\n' : launchJson;
    return parseLaunchFile(text) && setValue(text, ["configurations", 0], launch, true);
}

/** Writes the fields that differ into the configuration of the same name. Returns nothing if there is none. */
export function updateLaunch(launchJson: string, launch: Launch): string | undefined {
    const configurations = parseLaunchFile(launchJson)?.configurations ?? [];
    const index = configurations.findIndex((each) => each?.name === launch.name && each.type === launch.type);
    const before = configurations[index];
    if (!before) {
        return undefined;
    }
    return Object.entries(launch)
        .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]))
        .reduce((text, [key, value]) => setValue(text, ["configurations", index, key], value), launchJson);
}

/** The text in which the editor offers only the configuration of this name. */
export function hideOthers(launchJson: string, name: string): string {
    const file = parseLaunchFile(launchJson);
    let text = launchJson;
    for (const list of ["configurations", "compounds"] as const) {
        for (const [index, each] of (Array.isArray(file?.[list]) ? file[list] : []).entries()) {
            if (each?.constructor === Object && each.name !== name) {
                text = setValue(text, [list, index, "presentation"], { hidden: true });
            }
        }
    }
    return text;
}
