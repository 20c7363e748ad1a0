/** An event in a few words. The status bar and the output channel say the same thing. */

import type { Diagnostic, GameEvent } from "../protocol";
import { count, milliseconds } from "../text";

export function errorCount({ diagnostics }: { diagnostics: Diagnostic[] }): number {
    return diagnostics.filter(({ severity }) => severity === "error").length;
}

/** Nothing for events that are no step in the life of an edit or the game. */
export function headline(event: GameEvent): string | undefined {
    switch (event.event) {
        case "ready":
            return "ready";
        case "compiling":
            return event.total > 1 ? `compiling ${event.done}/${event.total}` : "compiling";
        case "reloaded":
            return `reloaded in ${milliseconds(event.ms)}`;
        case "switched":
            return `switched in ${milliseconds(event.ms)}`;
        case "failed":
            return `${event.build ? "build " : ""}failed, ${count(errorCount(event), "error")}`;
        case "assets":
            return errorCount(event) > 0
                ? count(errorCount(event), "asset error")
                : `reloaded ${count(event.files.length, "asset")}`;
        case "evaluated":
            return event.ran ? `ran in ${milliseconds(event.ms)}` : "did not run to its end";
        case "building":
        case "built":
        case "restarting":
        case "refused":
        case "queued":
        case "unchanged":
            return event.event;
        case "crashed":
            if (event.message) {
                return "waits for the fix";
            }
            return event.diagnostics[0]?.code === "abandoned-call" ? "abandoned a call" : "recovered from a crash";
        case "exited":
            return `exited with status ${event.status}`;
        default:
            return undefined;
    }
}

/** The sentence that comes with some events. */
export function explanation(event: GameEvent): string | undefined {
    return "message" in event ? event.message : undefined;
}
