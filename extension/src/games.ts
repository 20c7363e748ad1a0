/**
 * The games that run under Graft. Each debug session of type `graft` is one game: its `graft` events come in here, and
 * every feature listens to them and sends its requests through a Game.
 */

import * as vscode from "vscode";
import { Trouble } from "./messages";
import type { GameEvent, Requests, Status } from "./protocol";

export class Game {
    /** The newest status, once there is one. */
    status: Status | undefined;

    constructor(readonly session: vscode.DebugSession) {}

    get name(): string {
        return this.session.name;
    }

    async request<Name extends keyof Requests>(
        name: Name,
        args: Requests[Name]["arguments"],
    ): Promise<Requests[Name]["response"]> {
        return (await this.session.customRequest(name, args)) as Requests[Name]["response"];
    }
}

interface AdapterMessage {
    type: string;
    event?: string;
    body?: unknown;
    command?: string;
    arguments?: { source?: { path?: string } };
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
        // A tracker hears the adapter directly. Custom events would go by way of the window, which may be remote.
        vscode.debug.registerDebugAdapterTrackerFactory("graft", {
            createDebugAdapterTracker: (session) => this.track(session),
        }),
        vscode.debug.onDidTerminateDebugSession((session) => this.remove(session)),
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

    /** Like `ready`, for commands that have nothing to do without a game. */
    requireReady(): Game[] {
        if (this.games.size === 0) {
            throw new Trouble("No game is running under Graft.", {
                title: "Start Debugging",
                command: "workbench.action.debug.start",
            });
        }
        if (this.ready.length === 0) {
            throw new Trouble("Graft is not connected to the game yet.", {
                title: "Show Output",
                command: "graft.showOutput",
            });
        }
        return this.ready;
    }

    dispose(): void {
        this.subscriptions.dispose();
    }

    private track(session: vscode.DebugSession): vscode.DebugAdapterTracker {
        const game = new Game(session);
        return {
            onWillStartSession: () => this.add(game),
            onWillReceiveMessage: (message: AdapterMessage) => {
                const file = message.command === "setBreakpoints" ? message.arguments?.source?.path : undefined;
                if (file) {
                    this.breakpointsSet.fire({ game, file });
                }
            },
            onDidSendMessage: (message: AdapterMessage) => {
                if (message.type === "event" && message.event === "graft" && this.find(session.id) === game) {
                    this.hear(game, message.body as GameEvent);
                }
            },
            onExit: () => {
                if (this.find(session.id) === game) {
                    this.remove(session);
                }
            },
        };
    }

    private add(game: Game): void {
        // VS Code's own Restart keeps the session and starts a new adapter.
        this.remove(game.session);
        this.games.set(game.session.id, game);
        this.publishCount();
        this.started.fire(game);
    }

    private remove(session: vscode.DebugSession): void {
        const game = this.games.get(session.id);
        if (game) {
            this.games.delete(session.id);
            this.publishCount();
            this.ended.fire(game);
        }
    }

    private hear(game: Game, event: GameEvent): void {
        if (event.event === "status") {
            game.status = event;
        }
        this.heard.fire({ game, event });
    }

    private publishCount(): void {
        void vscode.commands.executeCommand("setContext", "graft.running", this.games.size > 0);
    }
}
