/** Set Up This Workspace: writes a launch configuration for the folder's game, and then says what else it needs. */

import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { registerCommand, Trouble } from "../messages";
import { withoutIcons } from "../text";
import type { Tools } from "../tools/tools";
import { insertLaunch, type Launch } from "./configuration";
import { checkBuild } from "./doctor";
import { launchConfigurations, launchForProgram, suggestLaunches } from "./suggestions";

async function pickFolder(): Promise<vscode.WorkspaceFolder | undefined> {
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (folders.length === 0) {
        throw new Trouble("Open your game's folder first.", {
            title: "Open Folder",
            command: "workbench.action.files.openFolder",
        });
    }
    return folders.length === 1 ? folders[0] : vscode.window.showWorkspaceFolderPick();
}

function graftLaunches(folder: vscode.WorkspaceFolder): Launch[] {
    return launchConfigurations(folder).filter(
        ({ type, request }) => type === "graft" && request === "launch",
    ) as Launch[];
}

async function pickNewLaunch(folder: vscode.WorkspaceFolder): Promise<Launch | undefined> {
    const items = (await suggestLaunches(folder)).map(({ launch, origin }) => ({
        label: withoutIcons(launch.name.replace(/^Graft: /, "")),
        description: withoutIcons(origin),
        launch,
    }));
    const browse = { label: "$(folder-opened) Another program…", launch: undefined };
    const picked = await vscode.window.showQuickPick([...items, browse], { placeHolder: "Which is your game?" });
    if (picked !== browse) {
        return picked?.launch;
    }
    const [program] =
        (await vscode.window.showOpenDialog({ defaultUri: folder.uri, title: "The game's program" })) ?? [];
    return program && launchForProgram(program.fsPath, folder);
}

async function writeLaunch(folder: vscode.WorkspaceFolder, launch: Launch): Promise<void> {
    const uri = vscode.Uri.joinPath(folder.uri, ".vscode", "launch.json");
    if (!existsSync(uri.fsPath)) {
        await vscode.workspace.fs.writeFile(uri, new Uint8Array());
    }
    const editor = await vscode.window.showTextDocument(uri);
    const { document } = editor;
    const text = insertLaunch(document.getText(), launch);
    if (text === undefined) {
        throw new Trouble("launch.json has errors, so it was left as it is. Correct them, and set up again.");
    }
    const whole = document.validateRange(new vscode.Range(0, 0, document.lineCount, 0));
    if (!(await editor.edit((edit) => edit.replace(whole, text))) || !(await document.save())) {
        throw new Trouble("launch.json could not be saved. Make it writable, and set up again.");
    }
    editor.selection = new vscode.Selection(0, 0, 0, 0);
}

async function setUp(tools: Tools, log: vscode.LogOutputChannel): Promise<void> {
    const folder = await pickFolder();
    const launch = folder && (await pickNewLaunch(folder));
    if (!launch) {
        return;
    }
    const existing = graftLaunches(folder).find(({ name }) => name === launch.name);
    if (!existing) {
        await writeLaunch(folder, launch);
    }
    await checkBuild(tools, log, existing ?? launch, folder);
}

async function check(tools: Tools, log: vscode.LogOutputChannel): Promise<void> {
    const folder = await pickFolder();
    if (!folder) {
        return;
    }
    const items = graftLaunches(folder).map((launch) => ({ label: withoutIcons(launch.name), launch }));
    if (items.length === 0) {
        throw new Trouble("This folder has no Graft launch configuration.", {
            title: "Set Up",
            command: "graft.setUp",
        });
    }
    const picked = items.length > 1 ? await vscode.window.showQuickPick(items) : items[0];
    if (picked) {
        await checkBuild(tools, log, picked.launch, folder);
    }
}

export function registerSetup(
    context: vscode.ExtensionContext,
    tools: Tools,
    log: vscode.LogOutputChannel,
): vscode.Disposable {
    return vscode.Disposable.from(
        registerCommand("graft.setUp", () => setUp(tools, log)),
        registerCommand("graft.doctor", () => check(tools, log)),
        registerCommand("graft.start", (folder: vscode.WorkspaceFolder, name: string) =>
            vscode.debug.startDebugging(folder, name),
        ),
        registerCommand("graft.walkthrough", () =>
            vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`),
        ),
    );
}
