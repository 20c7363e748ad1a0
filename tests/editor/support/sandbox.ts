/** A temporary folder for one test, and the processes that it starts. All of it goes when the test ends. */

import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import {
    cpSync,
    existsSync,
    mkdirSync,
    mkdtempSync,
    realpathSync,
    unwatchFile,
    watchFile,
    writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { TestContext } from "node:test";

/** No wait is expected to come near this, even on a busy machine. */
export const timeoutMs = 1000 * Number(process.env.GRAFT_TEST_WAIT_S ?? 180);

export function required(variable: string): string {
    const value = process.env[variable];
    if (!value) {
        throw new Error(`${variable} is not set. Run these tests with \`npm test\`.`);
    }
    return value;
}

/** Where a picture is to be kept, if GRAFT_SCREENSHOTS names a folder. */
export function screenshotPath(name: string): string | undefined {
    const folder = process.env.GRAFT_SCREENSHOTS;
    if (!folder) {
        return undefined;
    }
    mkdirSync(folder, { recursive: true });
    return join(folder, `${name}.png`);
}

export class Sandbox {
    readonly root = realpathSync(mkdtempSync(join(tmpdir(), "graft-editor-")));
    private readonly cleanups: (() => Promise<void>)[] = [];

    constructor(context: TestContext) {
        context.after(() => this.close());
    }

    /** The last to be added runs first. */
    onClose(cleanup: () => Promise<void>): void {
        this.cleanups.unshift(cleanup);
    }

    path(...names: string[]): string {
        return join(this.root, ...names);
    }

    /** Objects are written as JSON. */
    write(name: string, content: string | object): void {
        mkdirSync(dirname(this.path(name)), { recursive: true });
        writeFileSync(this.path(name), typeof content === "string" ? content : JSON.stringify(content, null, 4));
    }

    /** Waits until a file exists. */
    appearance(name: string): Promise<void> {
        const path = this.path(name);
        return new Promise((resolve, reject) => {
            const timer = setTimeout(() => reject(new Error(`${path} never appeared`)), timeoutMs).unref();
            const check = () => {
                if (existsSync(path)) {
                    clearTimeout(timer);
                    unwatchFile(path);
                    resolve();
                }
            };
            watchFile(path, { interval: 100, persistent: false }, check);
            check();
        });
    }

    copySample(sample: string, name = sample): string {
        const from = join(required("GRAFT_CHECKOUT"), "samples", sample);
        cpSync(from, this.path(name), { recursive: true, filter: (path) => basename(path) !== "build" });
        return this.path(name);
    }

    /** The process leads a group of its own, which ends with the sandbox. */
    start(program: string, args: string[], options: SpawnOptions): ChildProcess {
        const child = spawn(program, args, { ...options, detached: true });
        this.onClose(async () => {
            if (child.pid && child.exitCode === null && child.signalCode === null) {
                const exited = once(child, "exit");
                process.kill(-child.pid, "SIGTERM");
                // A debugger holds back SIGTERM.
                const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
                await exited;
                clearTimeout(timer);
            }
        });
        return child;
    }

    private async close(): Promise<void> {
        for (const cleanup of this.cleanups) {
            await cleanup();
        }
        if (process.env.GRAFT_TEST_KEEP) {
            console.log(`Kept ${this.root}`);
        } else {
            // What the editor started may write a last time as it ends.
            await rm(this.root, { recursive: true, maxRetries: 10 });
        }
    }
}

/** Waits until the output of a process matches, and returns the first group. */
export function outputMatching(child: ChildProcess, pattern: RegExp): Promise<string> {
    return new Promise((resolve, reject) => {
        let output = "";
        const fail = (why: string) => reject(new Error(`${child.spawnfile} ${why}, having printed:\n${output}`));
        const timer = setTimeout(() => fail(`never printed ${pattern.source}`), timeoutMs).unref();
        const read = (chunk: Buffer) => {
            output += chunk.toString();
            const match = pattern.exec(output);
            if (match) {
                clearTimeout(timer);
                child.stdout?.off("data", read);
                resolve(match[1] ?? "");
            }
        };
        child.stdout?.on("data", read);
        child.stderr?.on("data", (chunk: Buffer) => (output += chunk.toString()));
        child.once("error", (error) => fail(`did not start (${error.message})`));
        child.once("exit", () => fail("ended"));
    });
}
