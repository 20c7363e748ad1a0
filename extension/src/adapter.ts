/**
 * Runs `graft dap`, and carries messages between it and the editor.
 *
 * VS Code could start the program itself, but then each request of the extension would travel to the window and back,
 * which takes longer than a prepared reload, and far longer over SSH. Here they are written straight to the program,
 * with sequence numbers that the editor never reaches. Their answers and the `graft` events stay out of the window.
 */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { delimiter, dirname } from "node:path";
import type { GameEvent } from "./protocol";
import { findProgram } from "./tools/search";

export interface Message {
    seq: number;
    type: "request" | "response" | "event";
    command?: string;
    arguments?: unknown;
    event?: string;
    body?: unknown;
    request_seq?: number;
    success?: boolean;
    message?: string;
}

export interface AdapterHooks {
    toEditor(message: Message): void;
    event(event: GameEvent): void;
    ended(): void;
}

const firstOwnSeq = 1_000_000_000;
const lastWordsMs = 1000;

/** Cuts a stream into messages, each of which follows a header that gives its length in bytes. */
export class MessageReader {
    private unread = Buffer.alloc(0);

    *read(chunk: Buffer): Generator<Message> {
        this.unread = Buffer.concat([this.unread, chunk]);
        for (let gap; (gap = this.unread.indexOf("\r\n\r\n")) >= 0;) {
            const start = gap + 4;
            const end =
                start + Number(/Content-Length: *(\d+)/i.exec(this.unread.toString("latin1", 0, gap))?.[1] ?? 0);
            if (end > this.unread.length) {
                return;
            }
            const text = this.unread.toString("utf8", start, end);
            this.unread = this.unread.subarray(end);
            yield JSON.parse(text) as Message;
        }
    }
}

export class Adapter {
    private readonly child: ChildProcessWithoutNullStreams;
    /** Who waits for the answer to each request, the editor's included. */
    private readonly waiting = new Map<number, (response: Message) => void>();
    private nextSeq = firstOwnSeq;
    private complaints = "";
    private stopping = false;
    /** Why the program is gone, once it is. */
    private ending: string | undefined;

    constructor(
        program: string,
        args: string[],
        cwd: string,
        private readonly hooks: AdapterHooks,
    ) {
        const reader = new MessageReader();
        // The build finds graft as it does in a terminal.
        const own = findProgram("graft") === program ? "" : dirname(program);
        const PATH = [own, process.env.PATH].filter(Boolean).join(delimiter);
        this.child = spawn(program, args, { cwd, env: { ...process.env, PATH } });
        this.child.stdout.on("data", (chunk: Buffer) => {
            for (const message of reader.read(chunk)) {
                this.receive(message);
            }
        });
        this.child.stderr.on("data", (chunk: Buffer) => {
            this.complaints = (this.complaints + chunk.toString()).slice(-1000);
        });
        // A write to a program that has died fails, and its exit says more.
        this.child.stdin.on("error", () => undefined);
        this.child.on("error", (error) => this.end(`graft dap did not start: ${error.message}.`));
        this.child.on("close", () => this.exited());
        // Its pipes stay open if a process that it started has outlived it.
        this.child.on("exit", () => setTimeout(() => this.exited(), lastWordsMs).unref());
    }

    fromEditor(message: Message): void {
        if (message.type === "request") {
            this.ask(message, (response) => this.hooks.toEditor({ ...response, command: message.command }));
        } else {
            this.write(message);
        }
    }

    /** Gives the body of the answer, or fails with Graft's reason. */
    request(command: string, args: unknown): Promise<unknown> {
        return new Promise((resolve, reject) => {
            this.ask({ seq: this.nextSeq++, type: "request", command, arguments: args }, (response) =>
                response.success ? resolve(response.body) : reject(new Error(response.message)),
            );
        });
    }

    /** Adds text to the session's debug console. */
    print(category: "console" | "stderr" | "important", text: string): void {
        this.hooks.toEditor({ seq: 0, type: "event", event: "output", body: { category, output: `${text}\n` } });
    }

    stop(): void {
        this.stopping = true;
        this.child.kill();
    }

    private ask(request: Message, answered: (response: Message) => void): void {
        this.waiting.set(request.seq, answered);
        if (this.ending) {
            this.failWaiting();
        } else {
            this.write(request);
        }
    }

    private write(message: Message): void {
        const text = JSON.stringify(message);
        this.child.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    }

    private receive(message: Message): void {
        if (message.type === "response") {
            const answered = this.waiting.get(message.request_seq ?? 0);
            this.waiting.delete(message.request_seq ?? 0);
            answered?.(message);
        } else if (message.type === "event" && message.event === "graft") {
            this.hooks.event(message.body as GameEvent);
        } else {
            this.hooks.toEditor(message);
        }
    }

    private failWaiting(): void {
        const waiting = [...this.waiting];
        this.waiting.clear();
        for (const [seq, answered] of waiting) {
            answered({ seq: 0, type: "response", request_seq: seq, success: false, message: this.ending });
        }
    }

    private exited(): void {
        const { exitCode, signalCode } = this.child;
        this.stopping ||= exitCode === 0;
        this.end(`graft dap ended with ${signalCode ?? `status ${exitCode ?? 0}`}. ${this.complaints}`);
    }

    private end(reason: string): void {
        if (this.ending) {
            return;
        }
        this.ending = reason.trim();
        if (!this.stopping) {
            this.print("important", this.ending);
        }
        this.failWaiting();
        this.hooks.toEditor({ seq: 0, type: "event", event: "terminated" });
        this.hooks.ended();
    }
}
