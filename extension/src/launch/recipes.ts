/**
 * Finds the ways in which a folder can be built. Each is a shell command for a launch configuration's `build`.
 *
 * CMake and Meson get a folder of Graft's own, so the user's build folders keep their flags and their objects.
 */

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isExecutable } from "../tools/search";
import { quoteWord } from "./shell";

export interface Recipe {
    label: string;
    command: string;
    /** Where it builds, relative to the workspace folder, if that is known. */
    output?: string;
}

/** A task as tasks.json has it. */
export interface WrittenTask {
    label?: string;
    type?: string;
    command?: unknown;
    args?: unknown[];
    options?: { cwd?: string; env?: object };
    group?: string | { kind?: string };
    dependsOn?: unknown;
}

/** The names of Graft's own build folders end in this. */
export const ownSuffix = "-graft";
export const ownBuildFolder = `build${ownSuffix}`;
export const parallel = "--parallel $(nproc)";

const makefiles = ["GNUmakefile", "makefile", "Makefile"];
const scriptName = /^(build|compile|make)([-_.](linux|unix|debug))*(\.sh|\.bash)?$/i;

/** Git ignores the folder. */
export function makeOwnFolder(path: string): void {
    mkdirSync(path, { recursive: true });
    writeFileSync(join(path, ".gitignore"), "*\n");
}

function namesIn(folder: string): string[] {
    try {
        return readdirSync(folder).sort();
    } catch {
        return [];
    }
}

function subfolders(root: string, folder = "."): string[] {
    return namesIn(join(root, folder))
        .filter((name) => !name.startsWith(".") && !name.endsWith(ownSuffix) && name !== "node_modules")
        .map((name) => join(folder, name))
        .filter((path) => existsSync(join(root, path, "./")));
}

/** A path that starts with a dash would be an option. */
function quotePath(path: string): string {
    return quoteWord(path.startsWith("-") ? `./${path}` : path);
}

function configuredRecipe(root: string, folder: string): Recipe | undefined {
    if (existsSync(join(root, folder, "CMakeCache.txt"))) {
        const command = `cmake --build ${quotePath(folder)} ${parallel}`;
        return { label: `CMake, as configured in ${folder}`, command, output: folder };
    }
    if (existsSync(join(root, folder, "meson-private"))) {
        const command = `meson compile -C ${quotePath(folder)}`;
        return { label: `Meson, as configured in ${folder}`, command, output: folder };
    }
    return undefined;
}

/** CMake is asked for the names, because presets include files, inherit, hide and have conditions. */
function presetRecipes(root: string, folder: string): Recipe[] {
    const { stdout } = spawnSync("cmake", ["--list-presets"], { cwd: join(root, folder), timeout: 10_000 });
    return [...String(stdout).matchAll(/^ +"(.+?)"(?: +- .*)?$/gm)].map(([, name = ""]) => {
        const output = `build-${name.replace(/[^\w.-]/g, "_")}${ownSuffix}`;
        const configure = `cmake -S ${quotePath(folder)} -B ${output} --preset ${quoteWord(name)}`;
        return {
            label: `CMake${folder === "." ? "" : ` in ${folder}`}, preset ${name}`,
            command: `${configure} && cmake --build ${output} ${parallel}`,
            output,
        };
    });
}

/** A clone of an Autotools project has no `configure` yet; a release has. */
function autotoolsRecipe(root: string): Recipe {
    const generate = existsSync(join(root, "autogen.sh")) ? "NOCONFIGURE=1 bash autogen.sh" : "autoreconf -i";
    const first = existsSync(join(root, "configure")) ? "" : `{ [ -f configure ] || ${generate}; } && `;
    return { label: "Autotools", command: `${first}{ [ -f config.status ] || sh ./configure; } && make` };
}

function systemRecipes(root: string, folder: string): Recipe[] {
    const has = (...names: string[]) => names.some((name) => existsSync(join(root, folder, name)));
    const [where, source, output] = [folder === "." ? "" : ` in ${folder}`, quotePath(folder), ownBuildFolder];
    const inFolder = folder === "." ? "" : ` -C ${source}`;
    const generated = configuredRecipe(root, folder) !== undefined;
    const isAutotools = folder === "." && has("configure.ac", "configure.in");
    const recipes: (Recipe | false)[] = [
        ...(has("CMakePresets.json", "CMakeUserPresets.json") ? presetRecipes(root, folder) : []),
        has("CMakeLists.txt") && {
            label: `CMake${where}`,
            command: `cmake -S ${source} -B ${output} -DCMAKE_BUILD_TYPE=Debug && cmake --build ${output} ${parallel}`,
            output,
        },
        has("meson.build") && {
            label: `Meson${where}`,
            command: `meson setup --buildtype=debug ${output} ${source} && meson compile -C ${output}`,
            output,
        },
        isAutotools && autotoolsRecipe(root),
        !generated && !isAutotools && has(...makefiles) && { label: `Make${where}`, command: `make${inFolder}` },
        !generated && has("build.ninja") && { label: `Ninja${where}`, command: `ninja${inFolder}` },
        folder === "." &&
            !isAutotools &&
            !has(...makefiles) &&
            isExecutable(join(root, "configure")) && {
                label: "configure and Make",
                command: "[ -f Makefile ] || ./configure && make",
            },
    ];
    return recipes.filter((recipe) => recipe !== false);
}

/** Nothing for a folder or a compiled program of such a name. A download may have lost the script's x bit. */
function scriptRecipe(root: string, script: string): Recipe | undefined {
    const path = join(root, script);
    try {
        const start = statSync(path).isFile() ? readFileSync(path, "latin1").slice(0, 100) : "\0";
        const isScript = !start.includes("\0") && (start.startsWith("#!") || /\.(ba)?sh$/.test(script));
        const shell = isExecutable(path) && start.startsWith("#!") ? "" : "bash ";
        return isScript ? { label: `The script ${script}`, command: shell + quoteWord(`./${script}`) } : undefined;
    } catch {
        return undefined;
    }
}

/** Only a build task that is one command in the workspace folder can be written as a line. */
function taskRecipe({ label, type, command, args = [], options, group, dependsOn }: WrittenTask): Recipe | undefined {
    const builds = (typeof group === "string" ? group : group?.kind) === "build";
    const isPlain = !dependsOn && !options?.env && (options?.cwd ?? "${workspaceFolder}") === "${workspaceFolder}";
    const words = [command, ...args].filter((word) => typeof word === "string");
    if (!builds || !isPlain || words.length <= args.length || !["shell", "process", "cppbuild"].includes(type ?? "")) {
        return undefined;
    }
    // VS Code hands a shell task's words to the shell as they are, but for an argument with a space.
    const isVerbatim = (word: string, index: number) => type !== "process" && (index === 0 || !/\s/.test(word));
    const line = words
        .map((word) => word.replaceAll("${workspaceFolder}", "."))
        .map((word, index) => (isVerbatim(word, index) ? word : quoteWord(word)))
        .join(" ");
    return line.includes("${") ? undefined : { label: `The task ${label ?? line}`, command: line };
}

/** The likeliest comes first. Folders below the root count only if it has no build of its own. */
export function findRecipes(root: string, tasks: WrittenTask[] = []): Recipe[] {
    const below = subfolders(root);
    const isAutomakeHelper = (name: string) => name === "compile" && existsSync(join(root, "Makefile.am"));
    const scripts = [".", "scripts"].flatMap((folder) =>
        namesIn(join(root, folder))
            .filter((name) => scriptName.test(name) && !isAutomakeHelper(name))
            .flatMap((name) => scriptRecipe(root, join(folder, name)) ?? []),
    );
    const own = [...systemRecipes(root, "."), ...scripts];
    const buildFolders = [".", ...below, ...["build", "out", "out/build"].flatMap((each) => subfolders(root, each))];
    const all = [
        ...(own.length > 0 ? own : below.flatMap((folder) => systemRecipes(root, folder))),
        ...buildFolders.flatMap((folder) => configuredRecipe(root, folder) ?? []),
        ...tasks.flatMap((task) => taskRecipe(task) ?? []),
    ];
    return all.filter(({ command }, index) => all.findIndex((other) => other.command === command) === index);
}

/** The same build, made to compile everything. The variable reaches a make however it is started. */
export function fromScratch(command: string): string {
    const steps = command.split(" && ").map((step) => {
        if (/^(meson compile|ninja)\b[^;|&]*$/.test(step)) {
            return `${step} ${step.startsWith("meson") ? "--clean" : "-t clean"} && ${step}`;
        }
        // With -B, Automake's rules would generate and configure the project over and over.
        if (step === "make" && command.includes("config.status")) {
            return "make clean && make";
        }
        return step.replace(
            /^(?:\S*cmake|'[^']*cmake') --build (?:\\.|'[^']*'|"[^"]*"|(?:--preset )?\S)+/,
            "$& --clean-first",
        );
    });
    const cleaning = steps.join(" && ");
    return cleaning === command ? `export MAKEFLAGS="$MAKEFLAGS -B"; ${command}` : cleaning;
}
