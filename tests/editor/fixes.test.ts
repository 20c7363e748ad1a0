/** Each finding of `graft doctor`, from a build that really has it, comes with a button. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fixFor } from "../../extension/src/launch/fixes";
import { fromScratch } from "../../extension/src/launch/recipes";
import type { Diagnostic, DoctorReport } from "../../extension/src/protocol";
import { required, Sandbox } from "./support/sandbox";

const graft = join(dirname(required("GRAFT_VSIX")), "bin/graft");
const launch = { type: "graft", request: "launch", name: "game" };

function writeProject(sandbox: Sandbox): void {
    sandbox.write("main.cpp", "void frame() {}\nint main() { frame(); }\n");
    sandbox.write("Makefile", "game: main.cpp\n\t$(CXX) $(FLAGS) main.cpp -o game\n");
}

function run({ root }: Sandbox, line: string): void {
    execFileSync("sh", ["-c", line], { cwd: root, env: { ...process.env, GRAFT: graft }, stdio: "pipe" });
}

function find({ root }: Sandbox, code: string, args: string[] = [], variables = {}): Diagnostic | undefined {
    const env = { ...process.env, ...variables };
    const { stdout } = spawnSync(graft, ["doctor", "--json", ...args, "game"], { cwd: root, env });
    return (JSON.parse(String(stdout)) as DoctorReport).diagnostics.find((finding) => finding.code === code);
}

/** A shell command that writes a database of one entry. */
function database(command: string, file = "main.cpp"): string {
    const entry = JSON.stringify([{ directory: "HERE", file, command }]);
    return `echo '${entry}' | sed "s|HERE|$PWD|" >compile_commands.json`;
}

/** Each has the user's build command, and what else leads to the finding. */
const buildFaults = [
    ["debug-info-missing", "make FLAGS=-s"],
    ["flags-missing", "make FLAGS=-g"],
    ["database-missing", "make FLAGS=-g"],
    ["link-time-optimized", "make FLAGS='-g -flto'"],
    ["runtime-unloadable", "make FLAGS='-g -static'"],
    ["source-newer", "make FLAGS=-g", "touch -d '1 hour ago' game"],
    ["database-broken", "make FLAGS=-g", "echo '[{' >compile_commands.json"],
    ["not-in-database", "make FLAGS=-g", database("c++ -c other.cpp", "other.cpp")],
    ["types-incomplete", "make FLAGS=-g CXX=clang++", database("clang++ -g -c main.cpp")],
] as const;

for (const [code, build, more = "true"] of buildFaults) {
    test(`Rebuild Everything mends ${code}`, (context) => {
        const sandbox = new Sandbox(context);
        writeProject(sandbox);
        run(sandbox, `${build} && ${more}`);
        const finding = find(sandbox, code);
        assert.ok(finding);
        assert.equal(fixFor(finding, undefined, launch)?.title, "Add a Build Step");
        assert.equal(fixFor(finding, undefined, { ...launch, build })?.title, "Rebuild Everything");
        execFileSync(graft, ["build", "--", "/bin/sh", "-c", fromScratch(build)], { cwd: sandbox.root, stdio: "pipe" });
        assert.equal(find(sandbox, code), undefined);
    });
}

test("the other findings lead to what the user has to choose or install", (context) => {
    const sandbox = new Sandbox(context);
    writeProject(sandbox);
    run(sandbox, "make FLAGS=-g");
    const expectButton = (finding: Diagnostic | undefined, expected: RegExp) => {
        assert.ok(finding, `nothing was found for ${expected.source}`);
        const { title = "", arguments: args = [] } = fixFor(finding, undefined, launch) ?? {};
        assert.match([title, ...(args as unknown[])].join(" "), expected);
    };
    expectButton(find(sandbox, "safe-point-absent"), /^Choose a Safe Point/);
    expectButton(find(sandbox, "debugger-missing", ["--lldb-dap", "false"]), /^Install… .*lldb/);
    expectButton(find(sandbox, "linker-missing", [], { PATH: sandbox.root }), /^Install… .*binutils/);
    expectButton(find(sandbox, "front-end-missing", [], { GRAFT_LIBCLANG: "absent.so" }), /^Install… .*clang/);
    expectButton(find(sandbox, "compiler-missing", ["--compiler", "gone-gcc"]), /^Install… .*(build-essential|gcc)/);
    expectButton(find(sandbox, "compiler-missing", ["--compiler", "gone-clang"]), /^Install… .* clang$/);
    run(sandbox, database("c++ -c main.cpp @gone.rsp"));
    expectButton(find(sandbox, "command-unusable"), /^Open launch\.json/);
    run(sandbox, "rm game");
    expectButton(find(sandbox, "program-unreadable"), /^Choose the Program/);
});
