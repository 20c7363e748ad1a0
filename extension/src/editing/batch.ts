/**
 * Gathers the saves of one Save All, which the editor reports a file at a time, so that they are compiled together.
 *
 * A file is announced before it is written, and finished after. The batch goes out when every announced file has
 * finished. A lone save so goes out at once. A slow formatter can hold a file's announcement back, so while other
 * sources have unsaved changes the batch waits a moment longer.
 */

/** How long to wait for the announcement of another unsaved source. */
export const graceMs = 30;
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

    finish(file: string, othersUnsaved: boolean): void {
        // Save As and Save Without Formatting are not announced.
        this.finished.push({ file, explicit: this.announced.get(file) ?? true });
        this.announced.delete(file);
        if (this.announced.size > 0) {
            this.flushAfter(patienceMs);
        } else if (othersUnsaved) {
            this.flushAfter(graceMs);
        } else {
            this.flush();
        }
    }

    dispose(): void {
        clearTimeout(this.timer);
    }

    private flushAfter(ms: number): void {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.flush(), ms);
    }

    private flush(): void {
        clearTimeout(this.timer);
        const saves = this.finished;
        this.finished = [];
        this.announced.clear();
        this.send(saves);
    }
}
