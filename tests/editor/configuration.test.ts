/** Making a launch configuration from another debugger's, and adding it to a user's launch.json. */

import { parse } from "jsonc-parser";
import assert from "node:assert/strict";
import { test } from "node:test";
import { convertLaunch, insertLaunch, launchFor } from "../../extension/src/launch/configuration";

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
