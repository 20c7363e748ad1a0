/** Wording shared by the views, and the escapes that keep a user's text from being read as markup. */

import { basename } from "node:path";

export function count(amount: number, noun: string): string {
    return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function milliseconds(ms: number): string {
    return `${ms < 10 ? ms.toFixed(1) : ms.toFixed(0)} ms`;
}

/** "17:05", or "17:05:42" */
export function clockTime(epochMs: number, timeStyle: "short" | "medium"): string {
    return new Date(epochMs).toLocaleTimeString("en", { timeStyle, hourCycle: "h23" });
}

/** "cell.c, world.c, virus.c and 4 more" */
export function fileNames(files: string[]): string {
    const shown = files.slice(0, 3).map((file) => basename(file));
    const rest = files.length - shown.length;
    return shown.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** A notification turns `[text](command:name)` into a link, and has no escape: a zero-width space parts the two. */
export function withoutLinks(text: string): string {
    return text.replaceAll("](", "]\u200b(");
}

/** Status bar items and pickers turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
    return text.replace(/\$\([\w-]+(~\w+)?\)/g, "\\$&");
}
