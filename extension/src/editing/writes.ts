/**
 * Sees that a save is on disk sooner than the editor says so. The editor first flushes the file to the device, then
 * tells its window, and the window tells the extension. A watch on the file's folder hears of the write itself, and
 * the save is whole once the file holds the document's text. If it never does, as in another encoding, the editor's
 * word ends the save.
 */

import { type FSWatcher, readFileSync, realpathSync, watch } from "node:fs";
import { basename, dirname } from "node:path";

function holds(file: string, text: string): boolean {
    try {
        return new TextDecoder().decode(readFileSync(file)) === text;
    } catch {
        return false;
    }
}

export class Writes {
    private readonly watchers = new Map<string, FSWatcher>();
    private readonly seen = new Set<string>();

    constructor(private readonly written: (file: string) => void) {}

    /** A save begins. Its text may change until the write, so it is asked for then. */
    expect(file: string, text: () => string): void {
        this.forget(file);
        try {
            const target = realpathSync.native(file);
            const watcher = watch(dirname(target), (_change, name) => {
                if (name === basename(target) && holds(target, text())) {
                    this.forget(file);
                    this.seen.add(file);
                    this.written(file);
                }
            });
            this.watchers.set(
                file,
                watcher.on("error", () => this.forget(file)),
            );
        } catch {
            // The file is new, or the system has no watches left.
        }
    }

    /** The editor says that the file is saved. */
    confirm(file: string): void {
        const isNews = !this.seen.has(file);
        this.forget(file);
        if (isNews) {
            this.written(file);
        }
    }

    dispose(): void {
        [...this.watchers.keys()].forEach((file) => this.forget(file));
    }

    private forget(file: string): void {
        this.watchers.get(file)?.close();
        this.watchers.delete(file);
        this.seen.delete(file);
    }
}
