/** Asks graft whether it can load libclang, without which it refuses some edits. */

import { execFile } from "node:child_process";

const timeoutMs = 20_000;
const missingStatus = 1;

/** What is missing and how to install it, or nothing if all is there or this graft can't tell. */
export function findLibclangProblem(graft: string): Promise<string | undefined> {
    return new Promise((resolve) => {
        execFile(graft, ["front-end"], { timeout: timeoutMs }, (error, stdout) => {
            resolve((error?.code === missingStatus && stdout.trim()) || undefined);
        });
    });
}
