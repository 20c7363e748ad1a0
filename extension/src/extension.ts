/**
 * Graft for VS Code. `graft dap` makes every decision; the extension starts it (launch/, tools/), tells it what the
 * user edits (editing/), runs code in the game (workbench/), and shows what it answers (views/).
 *
 * package.json declares that untrusted workspaces are not supported, so none of this runs in one.
 */

import * as vscode from "vscode";
import { registerBreakpointTexts } from "./editing/breakpoints";
import { registerDeoptimize } from "./editing/deoptimize";
import { DiskChanges } from "./editing/disk";
import { Drafts } from "./editing/drafts";
import { Saves } from "./editing/saves";
import { Games } from "./games";
import { registerDebugger } from "./launch/debugger";
import { Doctor } from "./launch/doctor";
import { registerAttach } from "./launch/processes";
import { registerRestart } from "./launch/restart";
import { registerSetup } from "./launch/setup";
import { registerEnvironment } from "./tools/environment";
import { Tools } from "./tools/tools";
import { registerDiagnostics } from "./views/diagnostics";
import { DisabledModules } from "./views/disabled";
import { HistoryView } from "./views/history";
import { ModulesView } from "./views/modules";
import { Notices } from "./views/notices";
import { registerOutput } from "./views/output";
import { SkippedView } from "./views/skipped";
import { StatusBar } from "./views/statusbar";
import { registerUndoneWarning } from "./views/undone";
import { Evaluations } from "./workbench/evaluations";
import { Lenses } from "./workbench/lenses";
import { registerOpening } from "./workbench/opening";
import { Snippets } from "./workbench/snippets";

export async function activate(context: vscode.ExtensionContext): Promise<void> {
    const log = vscode.window.createOutputChannel("Graft", { log: true });
    const tools = new Tools(context);
    const games = new Games();
    const disabled = new DisabledModules(games, context.workspaceState);
    const saves = new Saves(games, log);
    const evaluations = new Evaluations(games);
    const snippets = new Snippets(games, evaluations, context.workspaceState);
    context.subscriptions.push(
        log,
        games,
        disabled,

        registerDebugger(games, tools, disabled),
        registerAttach(),
        registerRestart(games),
        registerSetup(context, tools, new Doctor(games, tools, log)),

        saves,
        new Drafts(games, log),
        registerBreakpointTexts(games, log),
        new DiskChanges(games),
        registerDeoptimize(games),

        evaluations,
        snippets,
        new Lenses(games, saves, snippets, evaluations),
        registerOpening(games),

        registerDiagnostics(games),
        registerOutput(games, log),
        new StatusBar(games),
        registerUndoneWarning(games),
        new Notices(games),
        new ModulesView(games),
        new HistoryView(games),
        new SkippedView(games),
    );
    // A launch waits for activation, so its build task finds graft in PATH.
    context.subscriptions.push(await registerEnvironment(context, tools));
}
