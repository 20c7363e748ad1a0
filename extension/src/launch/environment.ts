/** A launch configuration's `envFile`: lines of NAME=value, as other debuggers read them. */

import type { Launch } from "./configuration";

const assignment = /^\s*(?:export\s+)?([\w.-]+)\s*=\s*(?:"(.*)"|'(.*)'|(.*?))(?:\s+#.*)?\s*$/;

/** The file's variables, and after them those of `env`, which win. */
export function mergeEnvironment(fileText: string, env: Launch["env"] = {}): Record<string, string> {
    const fromFile = fileText.split(/\r?\n/).flatMap((line) => {
        const [, name, double, single, plain] = assignment.exec(line) ?? [];
        return name ? [[name, double?.replaceAll("\\n", "\n") ?? single ?? plain ?? ""] as const] : [];
    });
    const given = Array.isArray(env)
        ? env.map((each) => [each.replace(/=.*/s, ""), each.replace(/^[^=]*=?/, "")] as const)
        : Object.entries(env);
    return Object.fromEntries([...fromFile, ...given]);
}
