/** Follows a file to which a game appends lines of `name=value` pairs. */

import assert from "node:assert/strict";
import { readFileSync, watch, writeFileSync } from "node:fs";
import { timeoutMs } from "./sandbox";

export type Report = Partial<Record<string, string>>;

export class Reports {
    constructor(readonly file: string) {
        writeFileSync(file, "");
    }

    /** All whole lines so far. */
    get all(): Report[] {
        const lines = readFileSync(this.file, "utf8").split("\n").slice(0, -1);
        return lines.map((line) => Object.fromEntries(line.split(" ").map((pair) => pair.split("="))) as Report);
    }

    /** Tries a condition after each new report, however slow it is to try. */
    async until(condition: () => boolean): Promise<void> {
        const deadline = Date.now() + timeoutMs;
        while (!condition()) {
            assert.ok(Date.now() < deadline, `Never true: ${String(condition)}`);
            await this.next();
        }
    }

    /** The first report written from now on that is `wanted`. */
    next(wanted: (report: Report) => boolean = () => true): Promise<Report> {
        let seen = this.all.length;
        return new Promise((resolve, reject) => {
            const watcher = watch(this.file, () => {
                const fresh = this.all.slice(seen);
                seen += fresh.length;
                const report = fresh.find(wanted);
                if (report) {
                    clearTimeout(timer);
                    watcher.close();
                    resolve(report);
                }
            });
            const timer = setTimeout(() => {
                watcher.close();
                reject(new Error(`No report matched ${String(wanted)}. The last: ${JSON.stringify(this.all.at(-1))}`));
            }, timeoutMs);
        });
    }
}
