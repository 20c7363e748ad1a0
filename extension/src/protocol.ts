/** What `graft dap` adds to the Debug Adapter Protocol. docs/protocol.md is the reference; this is its only copy. */

export interface Place {
    file: string;
    /** From 1, as is the column. */
    line: number;
    column: number;
    message: string;
}

export interface Diagnostic extends Place {
    endLine?: number;
    endColumn?: number;
    severity: "error" | "warning" | "info";
    code: string;
    notes?: Place[];
}

export type ModuleState = "live" | "compiling" | "waiting" | "failed" | "crashed";

export interface Module {
    name: string;
    files: string[];
    enabled: boolean;
    loaded: boolean;
    state: ModuleState;
    generation: number;
    /** Milliseconds since the epoch, or 0. */
    reloadedAt: number;
    ms: number;
}

export interface SkippedCall {
    id: number;
    function: string;
    file: string;
    line: number;
    reason: string;
    object?: string;
}

export interface Generation {
    generation: number;
    files: string[];
    /** Milliseconds since the epoch. */
    appliedAt: number;
    /** Why it can't be undone. */
    barrier?: string;
}

export interface Status {
    ready: boolean;
    /** A header may still turn out to be newer than the game. */
    scanning?: boolean;
    pid: number;
    program: string;
    generation: number;
    latest: number;
    history: Generation[];
    modules: Module[];
    skipped: SkippedCall[];
    diagnostics: Diagnostic[];
}

export const stageNames = ["detect", "compile", "bind", "link", "load", "apply"] as const;

export interface Reloaded {
    event: "reloaded";
    generation: number;
    files: string[];
    ms: number;
    stages: Record<(typeof stageNames)[number], number>;
    pauseMs: number;
    diagnostics: Diagnostic[];
    /** What the reload did to the game's data. */
    message?: string;
    /** How far drafts had taken the edit before it was saved. */
    draft?: "compiled" | "linked";
}

/** Graft sends this as `reloaded` too: an undo or a redo, to a generation that is not new. */
export interface Switched extends Omit<Reloaded, "event"> {
    event: "switched";
}

export interface Evaluated {
    event: "evaluated";
    id: number;
    ran: boolean;
    ms: number;
    /** The snippet, or none for typed text. */
    files: string[];
    value?: string;
    diagnostics: Diagnostic[];
}

export interface Opened extends Omit<Place, "message"> {
    event: "open";
    function: string;
}

export type GameEvent =
    | { event: "ready" }
    | { event: "compiling"; files: string[]; done: number; total: number }
    | Reloaded
    | Switched
    | Evaluated
    | Opened
    | { event: "failed"; files: string[]; diagnostics: Diagnostic[]; build?: boolean; message?: string }
    | { event: "refused" | "assets"; files: string[]; diagnostics: Diagnostic[] }
    | { event: "building"; message?: string; output?: string }
    | { event: "built" | "restarting" }
    | { event: "queued"; files: string[]; message?: string; diagnostics: Diagnostic[] }
    | { event: "unchanged"; files: string[] }
    | { event: "crashed" | "notice"; message?: string; diagnostics: Diagnostic[] }
    | ({ event: "status" } & Status)
    | { event: "exited"; status: number };

/** The arguments of `launch` and `attach` that are Graft's own. The others are lldb-dap's. */
export interface GraftArguments {
    build?: string;
    compileCommands?: string;
    folder?: string;
    watch?: boolean;
    extraFlags?: string[];
    compiler?: string;
    flags?: string[];
    disabledModules?: string[];
    recoverUnguarded?: boolean;
    safePoint?: string;
}

export interface Requests {
    restart: { arguments: { arguments: GraftArguments }; response: unknown };
    "graft/saving": { arguments: { files: string[] }; response: unknown };
    "graft/saved": { arguments: { files: string[] }; response: unknown };
    "graft/draft": { arguments: { file: string; text: string | null; breakpoints?: boolean }; response: unknown };
    "graft/reload": { arguments: { all: boolean; build?: boolean }; response: unknown };
    "graft/undo": { arguments: object; response: unknown };
    "graft/redo": { arguments: object; response: unknown };
    "graft/goTo": { arguments: { generation: number }; response: unknown };
    "graft/eval": { arguments: ({ file: string } | { text: string }) & { scope?: string }; response: { id: number } };
    "graft/module": { arguments: { name: string; enabled: boolean }; response: unknown };
    "graft/retry": { arguments: { id?: number }; response: unknown };
    "graft/abandon": { arguments: { threadId: number }; response: { message: string } };
    "graft/deoptimize": { arguments: { file: string; enabled: boolean }; response: unknown };
}

/** What `graft doctor --json` prints. */
export interface DoctorReport {
    diagnostics: Diagnostic[];
}
