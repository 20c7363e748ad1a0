/**
 * The games that run under Graft. Each debug session of type `graft` is one game: its `graft` events come in here, and
 * every feature listens to them and sends its requests through a Game.
 */

import * as vscode from "vscode";
import { Adapter, type Message } from "./adapter";
import type { Launch } from "./launch/configuration";
import { Trouble } from "./messages";
import { realPath } from "./paths";
import type { Diagnostic, GameEvent, Requests, Status } from "./protocol";

export function isStaleness({ code }: Diagnostic): boolean {
    return code === "source-newer";
}

/** VS Code answers a failed launch with a dialog about launch.json. A failed build has a notification in its place. */
function withoutDialog(game: Game, message: Message): Message {
    return message.command === "launch" && game.launchErrors.length > 0
        ? { ...message, body: { error: { id: 1, format: message.message, showUser: false } } }
        : message;
}

export class Game {
    /** The newest status, once there is one. */
    status: Status | undefined;
    /** The files that have been saved, or found newer than the program, since it started. */
    readonly editedFiles = new Set<string>();
    /** The errors of the build before the start, if that failed. There is then no status. */
    launchErrors: Diagnostic[] = [];
    private reloads = 0;

    constructor(
        readonly session: vscode.DebugSession,
        readonly adapter: Adapter,
    ) {}

    get name(): string {
        return this.session.name;
    }

    /** The configuration, with its settings and variables filled in. */
    get launch(): Launch {
        return this.session.configuration;
    }

    /** The source files that are compiled into the game. */
    get units(): string[] {
        return this.status?.modules.flatMap((module) => module.files) ?? [];
    }

    /** After an undo, the running code is not the saved code. */
    get isUndone(): boolean {
        return this.status !== undefined && this.status.generation < this.status.latest;
    }

    hasUnit(path: string): boolean {
        return this.units.includes(realPath(path));
    }

    request<Name extends keyof Requests>(
        name: Name,
        args: Requests[Name]["arguments"],
    ): Promise<Requests[Name]["response"]> {
        return this.adapter.request(name, args);
    }

    /** Takes note of an event, and returns it as the features hear it. */
    follow(event: GameEvent): GameEvent {
        if (event.event === "compiling") {
            event.files.forEach((file) => this.editedFiles.add(file));
        } else if (event.event === "failed" && event.build && !this.status) {
            this.launchErrors = event.diagnostics;
        } else if (event.event === "status") {
            this.status = event;
            event.diagnostics.filter(isStaleness).forEach(({ file }) => this.editedFiles.add(file));
        } else if (event.event === "ready") {
            this.reloads = 0;
        } else if (event.event === "reloaded" && event.generation <= this.reloads) {
            return { ...event, event: "switched" };
        } else if (event.event === "reloaded") {
            this.reloads = event.generation;
        }
        return event;
    }
}

export class Games implements vscode.Disposable {
    private readonly games = new Map<string, Game>();
    private readonly started = new vscode.EventEmitter<Game>();
    private readonly ended = new vscode.EventEmitter<Game>();
    private readonly heard = new vscode.EventEmitter<{ game: Game; event: GameEvent }>();
    private readonly breakpointsSet = new vscode.EventEmitter<{ game: Game; file: string }>();
    private readonly subscriptions = vscode.Disposable.from(
        this.started,
        this.ended,
        this.heard,
        this.breakpointsSet,
        vscode.debug.onDidTerminateDebugSession(({ id }) => this.remove(this.find(id))),
    );

    readonly onDidStart = this.started.event;
    readonly onDidEnd = this.ended.event;
    readonly onEvent = this.heard.event;
    readonly onDidSetBreakpoints = this.breakpointsSet.event;

    get all(): Game[] {
        return [...this.games.values()];
    }

    /** Those for which saves count. */
    get ready(): Game[] {
        return this.all.filter((game) => game.status?.ready);
    }

    find(sessionId: string | undefined): Game | undefined {
        return sessionId === undefined ? undefined : this.games.get(sessionId);
    }

    /** The game that a command means: the one selected in the debug toolbar, or else the newest. */
    get current(): Game | undefined {
        return this.find(vscode.debug.activeDebugSession?.id) ?? this.all.at(-1);
    }

    /** The ready game that has the file as a unit, or else was launched from its folder. Of several, the current. */
    owner(uri: vscode.Uri): Game | undefined {
        const ready = this.currentFirst(this.ready);
        const folder = vscode.workspace.getWorkspaceFolder(uri);
        return (
            ready.find((game) => game.hasUnit(uri.fsPath)) ??
            ready.find(({ session }) => folder && (session.workspaceFolder ?? folder).index === folder.index)
        );
    }

    /** Like `ready`, for commands that have nothing to do without a game. The current game comes first. */
    requireReady(): [Game, ...Game[]] {
        if (this.games.size === 0) {
            throw new Trouble("No game is running under Graft.", {
                title: "Start Debugging",
                command: "workbench.action.debug.start",
            });
        }
        const [first, ...others] = this.currentFirst(this.ready);
        if (!first) {
            throw new Trouble("Graft is not connected to the game yet.", {
                title: "Show Output",
                command: "graft.showOutput",
            });
        }
        return [first, ...others];
    }

    /** Calls the listener whenever a game starts or ends, or its status changes. */
    onDidChange(listener: () => void): vscode.Disposable {
        return vscode.Disposable.from(
            this.onDidStart(listener),
            this.onDidEnd(listener),
            this.onEvent(({ event }) => {
                if (event.event === "status") {
                    listener();
                }
            }),
        );
    }

    /** Starts the session's `graft dap`, and returns what VS Code talks to. */
    start(session: vscode.DebugSession, program: string, args: string[], cwd: string): vscode.DebugAdapter {
        const toEditor = new vscode.EventEmitter<Message>();
        const adapter: Adapter = new Adapter(program, args, cwd, {
            toEditor: (message) => toEditor.fire(withoutDialog(game, message)),
            event: (event) => this.hear(game, event),
            ended: () => this.remove(game),
        });
        const game = new Game(session, adapter);
        this.add(game);
        const ending = new vscode.Disposable(() => {
            toEditor.dispose();
            adapter.stop();
        });
        return Object.assign(ending, {
            onDidSendMessage: toEditor.event,
            handleMessage: (message: Message) => this.forward(game, message),
        });
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private currentFirst(games: Game[]): Game[] {
        return games.sort((a, b) => Number(b === this.current) - Number(a === this.current));
    }

    private forward(game: Game, message: Message): void {
        game.adapter.fromEditor(message);
        if (message.command === "setBreakpoints") {
            const file = (message.arguments as { source?: { path?: string } }).source?.path;
            if (file) {
                this.breakpointsSet.fire({ game, file });
            }
        }
    }

    private add(game: Game): void {
        // VS Code's own Restart keeps the session and starts a new adapter.
        this.remove(this.find(game.session.id));
        this.games.set(game.session.id, game);
        this.publishCount();
        this.started.fire(game);
    }

    private remove(game: Game | undefined): void {
        if (game && this.find(game.session.id) === game) {
            this.games.delete(game.session.id);
            this.publishCount();
            this.ended.fire(game);
        }
    }

    private hear(game: Game, event: GameEvent): void {
        if (this.find(game.session.id) === game) {
            this.heard.fire({ game, event: game.follow(event) });
        }
    }

    private publishCount(): void {
        void vscode.commands.executeCommand("setContext", "graft.running", this.games.size > 0);
    }
}
