/** Looks for programs in the folders of a PATH. */

import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

export function isExecutable(file: string): boolean {
    try {
        accessSync(file, constants.X_OK);
        return statSync(file).isFile();
    } catch {
        return false;
    }
}

function foldersOf(path: string): string[] {
    return path.split(delimiter).filter((folder) => isAbsolute(folder));
}

function namesIn(folder: string): string[] {
    try {
        return readdirSync(folder);
    } catch {
        return [];
    }
}

export function findProgram(name: string, path = process.env.PATH ?? ""): string | undefined {
    return foldersOf(path)
        .map((folder) => join(folder, name))
        .find(isExecutable);
}

/** `lldb-dap`, or else the newest `lldb-dap-NN`, which is all that Debian and Ubuntu install. */
export function findLldbDap(path = process.env.PATH ?? ""): string | undefined {
    const plain = findProgram("lldb-dap", path);
    if (plain) {
        return plain;
    }
    const versioned = foldersOf(path).flatMap((folder) =>
        namesIn(folder).flatMap((name) => {
            const version = /^lldb-dap-(\d+)$/.exec(name)?.[1];
            return version ? [{ file: join(folder, name), version: Number(version) }] : [];
        }),
    );
    return versioned.sort((a, b) => b.version - a.version).find(({ file }) => isExecutable(file))?.file;
}
