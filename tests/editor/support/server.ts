/** Starts code-server with the packaged extension installed, as a user with an empty home folder. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { outputMatching, required, type Sandbox } from "./sandbox";

/** Nothing that pops up, reaches for the network, or types on its own. */
const quietSettings = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.tips.enabled": false,
    "workbench.enableExperiments": false,
    "workbench.reduceMotion": "on",
    "workbench.editor.enablePreview": false,
    "workbench.welcomePage.walkthroughs.openOnInstall": false,
    "workbench.quickOpen.closeOnFocusLost": false,
    "workbench.layoutControl.enabled": false,
    "window.commandCenter": false,
    "breadcrumbs.enabled": false,
    "chat.commandCenter.enabled": false,
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "telemetry.telemetryLevel": "off",
    "json.schemaDownload.enable": false,
    "git.enabled": false,
    "remote.autoForwardPorts": false,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "editor.quickSuggestions": { other: "off", comments: "off", strings: "off" },
    "editor.suggestOnTriggerCharacters": false,
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    "editor.autoIndent": "none",
    "editor.autoSurround": "never",
    "editor.hover.enabled": false,
    "editor.occurrencesHighlight": "off",
    "editor.minimap.enabled": false,
    "editor.stickyScroll.enabled": false,
    "editor.cursorBlinking": "solid",
    "terminal.integrated.gpuAcceleration": "off",
    "debug.toolBarLocation": "floating",
    "debug.openDebug": "neverOpen",
    "debug.internalConsoleOptions": "neverOpen",
};

export interface ServerOptions {
    environment?: NodeJS.ProcessEnv;
    settings?: object;
    askForTrust?: boolean;
}

/** Without the XDG variables, Graft's cache is in the sandbox's home too. */
export function userEnvironment(sandbox: Sandbox): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(XDG_|VSCODE_|NODE_|npm_|WAYLAND)/.test(name));
    return {
        ...Object.fromEntries(inherited),
        HOME: sandbox.path("home"),
        EXTENSIONS_GALLERY: "{}",
        DEBUGINFOD_URLS: "",
    };
}

/** Returns its address. */
export async function startServer(sandbox: Sandbox, options: ServerOptions): Promise<string> {
    sandbox.write("home/editor/User/settings.json", { ...quietSettings, ...options.settings });
    const env = { ...userEnvironment(sandbox), ...options.environment };
    const server = [
        join(required("GRAFT_CODE_SERVER"), "out/node/entry.js"),
        `--user-data-dir=${sandbox.path("home/editor")}`,
        `--extensions-dir=${sandbox.path("home/extensions")}`,
    ];
    execFileSync(process.execPath, [...server, "--install-extension", required("GRAFT_VSIX")], { env, stdio: "pipe" });

    const flags = [
        "--bind-addr=127.0.0.1:0",
        "--auth=none",
        "--disable-telemetry",
        "--disable-update-check",
        "--disable-getting-started-override",
        "--disable-proxy",
        "--log=info",
        ...(options.askForTrust ? [] : ["--disable-workspace-trust"]),
    ];
    const child = sandbox.start(process.execPath, [...server, ...flags], { env });
    return outputMatching(child, /listening on (http:\/\/127\.0\.0\.1:\d+)/);
}
