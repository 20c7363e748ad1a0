/**
 * Makes a twin of a configured CMake build folder: one with the same generator, compilers and options, for Graft to
 * build in. A folder that both built in would hold objects with Graft's flags and objects without them.
 *
 * The twin lies beside the original, so a game that opens `../assets` finds them from either.
 */

import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeOwnFolder, ownSuffix, parallel } from "./recipes";
import { quoteWord } from "./shell";

type Cache = Map<string, { type: string; value: string }>;

/** What to build, beyond what the cache says. */
export interface Selection {
    preset?: string;
    /** Debug, Release or the like. A generator with several configurations needs it. */
    configuration?: string;
    /** It is built even if `all` leaves it out. */
    target?: string;
}

export interface Twin {
    command: string;
    /** The text, with the twin in place of the original folder. */
    translate: (text: string) => string;
}

/** Package managers such as Conan put the files that these name into the build folder, before CMake runs. */
const inputs = new Set(["CMAKE_TOOLCHAIN_FILE", "CMAKE_PREFIX_PATH", "CMAKE_MODULE_PATH"]);

/** CMake quotes a name that has a colon, and a value that ends in a blank. */
export function readCache(folder: string): Cache {
    const lines = readFileSync(join(folder, "CMakeCache.txt"), "utf8").matchAll(
        /^(?!#|\/\/)(?:"(.*?)"|([^:\n]+)):(\w+)=(?:'(.*[ \t])'|(.*))$/gm,
    );
    return new Map(
        [...lines].map(([, quotedName, name, type = "", quotedValue, value]) => [
            quotedName ?? name ?? "",
            { type, value: quotedValue ?? value ?? "" },
        ]),
    );
}

/** A script for `cmake -C`. What CMake keeps for itself is left out, as the twin works that out again. */
function initialCache(cache: Cache, translate: Twin["translate"]): string {
    const quote = (text: string) => `"${text.replace(/[\\"$]/g, "\\$&")}"`;
    return [...cache]
        .filter(([, { type }]) => type !== "INTERNAL" && type !== "STATIC")
        .map(([name, { type, value }]) => {
            const text = quote(inputs.has(name) ? value : translate(value));
            return `set(${quote(name)} ${text} CACHE ${type === "UNINITIALIZED" ? "STRING" : type} "" FORCE)\n`;
        })
        .join("");
}

/** Replaces `from` where it is a whole path, or the start of one. */
function replaceFolder(text: string, from: string, to: string): string {
    const escaped = from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return text.replace(new RegExp(`${escaped}(?=$|[/;\\s"'])`, "g"), () => to);
}

/** Brings the twin's options up to date. Its command configures and builds it. */
export function prepareTwin(original: string, { preset, configuration, target }: Selection = {}): Twin {
    const cache = readCache(original);
    const cached = (name: string) => cache.get(name)?.value ?? "";
    const [cmake, generator] = [cached("CMAKE_COMMAND"), cached("CMAKE_GENERATOR")];
    const folder = original + ownSuffix;
    // CMake and its callers may spell a folder behind a link in different ways.
    const spellings = [...new Set([original, realpathSync(original), cached("CMAKE_CACHEFILE_DIR")])];
    const translate = (text: string) => spellings.reduce((result, each) => replaceFolder(result, each, folder), text);

    const script = join(folder, "initial-cache.cmake");
    const text = `# ${generator}\n${initialCache(cache, translate)}`;
    makeOwnFolder(folder);
    if (!existsSync(script) || readFileSync(script, "utf8") !== text) {
        // CMake can't change the generator or a compiler of a cache. Objects whose commands are the same stay good.
        rmSync(join(folder, "CMakeCache.txt"), { force: true });
        writeFileSync(script, text);
    }

    const configure = [cmake, "-S", cached("CMAKE_HOME_DIRECTORY"), "-B", folder, "-G", generator, "-C", script];
    const build = [cmake, "--build", folder];
    // The preset adds its environment. Its variables give way to the script's.
    configure.push(...(preset ? ["--preset", preset] : []));
    build.push(...(configuration ? ["--config", configuration] : []), ...(target ? ["--target", "all", target] : []));
    const command = `${configure.map(quoteWord).join(" ")} && ${build.map(quoteWord).join(" ")} ${parallel}`;
    return { command, translate };
}
