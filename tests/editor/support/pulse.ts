/** A copy of the sample game, open in an editor, with a display for its window. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Display } from "./display";
import { Editor, type EditorOptions } from "./editor";
import { Reports } from "./reports";
import type { Sandbox } from "./sandbox";

export interface Stage {
    editor: Editor;
    display: Display;
    reports: Reports;
    /** The path of one of pulse's files. */
    file: (name: string) => string;
}

export const gameSize = { width: 960, height: 540 };

export async function openPulse(sandbox: Sandbox, options: EditorOptions = {}): Promise<Stage> {
    const folder = sandbox.copySample("pulse");
    const reports = new Reports(sandbox.path("reports"));
    const launchJson = readFileSync(join(folder, ".vscode/launch.json"), "utf8");
    sandbox.write("pulse/.vscode/launch.json", launchJson.replace('"args": []', `"args": ["--report", "../reports"]`));
    const display = await Display.start(sandbox, gameSize.width, gameSize.height);
    const editor = await Editor.open(sandbox, folder, { ...options, environment: display.sdlEnvironment });
    return { editor, display, reports, file: (name) => join(folder, name) };
}
