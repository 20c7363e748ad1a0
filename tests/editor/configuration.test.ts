/** Making a launch configuration from another debugger's, and adding it to a user's launch.json. */

import { parse } from "jsonc-parser";
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    conversionCaveats,
    convertLaunch,
    insertLaunch,
    launchFor,
    updateLaunch,
} from "../../extension/src/launch/configuration";
import { mergeEnvironment } from "../../extension/src/launch/environment";

const launch = launchFor("game", "${workspaceFolder}/game");

function names(text: string | undefined): string[] {
    return (parse(text ?? "") as { configurations: { name: string }[] }).configurations.map(({ name }) => name);
}

test("a cppdbg configuration gives its program, arguments, folder, environment and task", () => {
    const converted = convertLaunch({
        type: "cppdbg",
        request: "launch",
        name: "Play",
        program: "/games/a b",
        args: ["--level", "$(3)"],
        cwd: "/games",
        environment: [{ name: "SEED", value: "7" }],
        preLaunchTask: "make",
    });
    assert.deepEqual(converted, {
        type: "graft",
        request: "launch",
        name: "Graft: Play",
        program: "/games/a b",
        args: ["--level", "$(3)"],
        cwd: "/games",
        env: { SEED: "7" },
        preLaunchTask: "make",
    });
});

test("configurations that launch no native program are passed over", () => {
    assert.equal(convertLaunch({ type: "node", request: "launch", program: "tool.js" }), undefined);
    assert.equal(convertLaunch({ type: "lldb", request: "attach", program: "game" }), undefined);
    assert.equal(convertLaunch({ type: "lldb", request: "launch" }), undefined);
});

test("launch.json keeps its comments, line ends and other configurations", () => {
    const before = '{\r\n\t// mine\r\n\t"configurations": [\r\n\t\t// gdb\r\n\t\t{"name": "Old"},\r\n\t]\r\n}\r\n';
    const after = insertLaunch(before, launch) ?? "";
    assert.deepEqual(names(after), ["Graft: game", "Old"]);
    assert.match(after, /\/\/ mine[^]*\/\/ gdb/);
    assert.doesNotMatch(after, /[^\r]\n/);
});

test("an empty launch.json is filled in", () => {
    assert.deepEqual(names(insertLaunch("", launch)), ["Graft: game"]);
    assert.deepEqual(names(insertLaunch("{}", launch)), ["Graft: game"]);
});

test("a broken launch.json is left alone", () => {
    for (const text of ['{"configurations": [', "[]", "null", '{"configurations": 3}']) {
        assert.equal(insertLaunch(text, launch), undefined, text);
    }
});

test("arguments in one string are split as a shell would, and what only a shell does is told", () => {
    const args = String.raw`-n 'a b' "c \"d\""e f\ g '' ` + "${config:my dir}/x";
    assert.deepEqual(launchFor("", "", { args }).args, ["-n", "a b", 'c "d"e', "f g", "", "${config:my dir}/x"]);
    assert.deepEqual(conversionCaveats({ args }), []);
    for (const line of ["< input", "*.map", '"$HOME"', "'open"]) {
        assert.equal(conversionCaveats({ args: line }).length, 1, line);
    }
});

test("an envFile's variables give way to env", () => {
    const text = "# seeds\r\nexport A=1 # one\r\nB = \"two # words\"\nC='$x'\nD=4\nE=\nnonsense\n";
    assert.deepEqual(mergeEnvironment(text, ["D=a=b"]), { A: "1", B: "two # words", C: "$x", D: "a=b", E: "" });
});

test("an update changes only the fields that differ", () => {
    const before = (insertLaunch("", { ...launch, preLaunchTask: "make" }) ?? "").replace('"args"', '// mine\n"args"');
    const after = updateLaunch(before, { ...launch, build: "make", preLaunchTask: undefined }) ?? "";
    assert.match(after, /\/\/ mine[^]*"build": "make"/);
    assert.doesNotMatch(after, /preLaunchTask/);
    assert.equal(updateLaunch(before, { ...launch, name: "Other" }), undefined);
});
