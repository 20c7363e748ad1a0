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

export interface Status {
    ready: boolean;
    pid: number;
    program: string;
    generation: number;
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
}

export type GameEvent =
    | { event: "ready" }
    | { event: "compiling"; files: string[]; done: number; total: number }
    | Reloaded
    | { event: "failed" | "refused"; files: string[]; diagnostics: Diagnostic[] }
    | { event: "queued"; files: string[]; message?: string; diagnostics: Diagnostic[] }
    | { event: "unchanged"; files: string[] }
    | { event: "crashed" | "notice"; diagnostics: Diagnostic[] }
    | ({ event: "status" } & Status)
    | { event: "exited"; status: number };

/** The arguments of `launch` and `attach` that are Graft's own. The others are lldb-dap's. */
export interface GraftArguments {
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
    "graft/saved": { arguments: { files: string[] }; response: unknown };
    "graft/draft": { arguments: { file: string; text: string; breakpoints?: boolean }; response: unknown };
    "graft/reload": { arguments: { all: boolean }; response: unknown };
    "graft/module": { arguments: { name: string; enabled: boolean }; response: unknown };
    "graft/retry": { arguments: { id?: number }; response: unknown };
    "graft/abandon": { arguments: { threadId: number }; response: { message: string } };
    "graft/deoptimize": { arguments: { file: string; enabled: boolean }; response: unknown };
}

/** What `graft doctor --json` prints. */
export interface DoctorReport {
    diagnostics: Diagnostic[];
}
