/**
 * Gathers the saves of one Save All, which the editor reports a file at a time, so that they are compiled together.
 *
 * A file is announced before it is written, and finished after. Save All announces every file before it writes any, so
 * the batch goes out when every announced file has finished, and a lone save goes out at once. Only a formatter can
 * hold a file's announcement back; while one may be doing so, the batch waits a moment longer.
 */

/** How long to wait for the announcement of a file that may be with its formatter. */
export const graceMs = 60;
/** A write that fails never finishes, and must not hold back the others. */
export const patienceMs = 2000;

export interface Save {
    file: string;
    /** False for an auto save. */
    explicit: boolean;
}

export class SaveBatch {
    private readonly announced = new Map<string, boolean>();
    private finished: Save[] = [];
    private timer: NodeJS.Timeout | undefined;

    constructor(private readonly send: (saves: Save[]) => void) {}

    announce(file: string, explicit: boolean): void {
        this.announced.set(file, explicit);
        if (this.finished.length > 0) {
            this.flushAfter(patienceMs);
        }
    }

    finish(file: string, othersMayFollow: boolean): void {
        // Save As and Save Without Formatting are not announced.
        this.finished.push({ file, explicit: this.announced.get(file) ?? true });
        this.announced.delete(file);
        if (this.announced.size > 0) {
            this.flushAfter(patienceMs);
        } else if (othersMayFollow) {
            this.flushAfter(graceMs);
        } else {
            this.flush();
        }
    }

    /** Sends what has finished, without waiting for more. */
    flush(): void {
        clearTimeout(this.timer);
        const saves = this.finished;
        this.finished = [];
        this.announced.clear();
        if (saves.length > 0) {
            this.send(saves);
        }
    }

    dispose(): void {
        clearTimeout(this.timer);
    }

    private flushAfter(ms: number): void {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.flush(), ms);
    }
}
