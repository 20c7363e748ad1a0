/**
 * The graft that the extension carries.
 *
 * A game's build records where graft.h and libgraft.so are, and the extension's own folder changes with each version.
 * So the carried tree is copied to one lasting folder and used from there. Each file is replaced by a rename, which
 * leaves a running game its old library, and lets two windows do this at once.
 */

import { randomUUID } from "node:crypto";
import { copyFile, mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { isExecutable } from "./search";

/** Holds a hash of the tree, written when the extension is packaged. */
const stampName = "checksum";

export function lastingFolder(): string {
    return join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "graft", "vscode");
}

async function replaceFile(from: string, to: string): Promise<void> {
    const temporary = `${to}.${randomUUID()}`;
    try {
        await copyFile(from, temporary);
        await rename(temporary, to);
    } finally {
        await rm(temporary, { force: true });
    }
}

async function replaceTree(from: string, to: string): Promise<void> {
    await mkdir(to, { recursive: true });
    for (const entry of await readdir(from, { withFileTypes: true })) {
        if (entry.isDirectory()) {
            await replaceTree(join(from, entry.name), join(to, entry.name));
        } else if (entry.name !== stampName) {
            await replaceFile(join(from, entry.name), join(to, entry.name));
        }
    }
}

function readStamp(tree: string): Promise<string | undefined> {
    return readFile(join(tree, stampName), "utf8").catch(() => undefined);
}

/** Brings `lasting` up to date with `carried`, and returns its graft. Returns nothing if no tree is carried. */
export async function installBundle(carried: string, lasting: string): Promise<string | undefined> {
    const stamp = await readStamp(carried);
    if (stamp === undefined) {
        return undefined;
    }
    const graft = join(lasting, "bin", "graft");
    if (stamp !== (await readStamp(lasting)) || !isExecutable(graft)) {
        await replaceTree(carried, lasting);
        // The stamp goes last, so that a copy that was cut short is made again.
        await replaceFile(join(carried, stampName), join(lasting, stampName));
    }
    return graft;
}
