/** Finding lldb-dap and libclang, and keeping the carried graft in one place through updates. */

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test, type TestContext } from "node:test";
import { installBundle } from "../../extension/src/tools/bundle";
import { findLibclangProblem } from "../../extension/src/tools/libclang";
import { findLldbDap, isExecutable } from "../../extension/src/tools/search";

/** A folder with these files, of which those in a `bin` are executable. */
function createTree(context: TestContext, files: Record<string, string>): string {
    const root = mkdtempSync(join(tmpdir(), "graft-tools-"));
    context.after(() => rmSync(root, { recursive: true }));
    for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), text, { mode: name.includes("bin/") ? 0o755 : 0o644 });
    }
    return root;
}

function release(context: TestContext, version: string): string {
    return createTree(context, { "bin/graft": version, "lib/libgraft.so": version, checksum: version });
}

test("the newest lldb-dap-NN is found, unless there is a plain one", (context) => {
    const root = createTree(context, {
        "a/bin/lldb-dap-9": "",
        "b/bin/lldb-dap-19": "",
        "c/lldb-dap-22": "",
        "d/bin/lldb-dap": "",
    });
    const path = (...folders: string[]) => folders.map((folder) => join(root, folder)).join(":");
    assert.equal(findLldbDap(path("a/bin", "gone", "b/bin", "c")), join(root, "b/bin/lldb-dap-19"));
    assert.equal(findLldbDap(path("b/bin", "d/bin")), join(root, "d/bin/lldb-dap"));
    assert.equal(findLldbDap(path("c")), undefined);
});

test("graft tells what libclang lacks, and an older graft tells nothing", async (context) => {
    const graft = join(dirname(process.env.GRAFT_VSIX ?? ""), "bin/graft");
    const root = createTree(context, {
        "bin/bare": `#!/bin/sh\nGRAFT_LIBCLANG=absent.so exec '${graft}' "$@"\n`,
        "bin/old": `#!/bin/sh\nexec '${graft}' unknown\n`,
    });
    assert.equal(await findLibclangProblem(graft), undefined);
    assert.match((await findLibclangProblem(join(root, "bin/bare"))) ?? "", /sudo apt install libclang1-19/);
    assert.equal(await findLibclangProblem(join(root, "bin/old")), undefined);
});

test("an update keeps graft's path, and leaves a running game its library", async (context) => {
    const lasting = join(createTree(context, {}), "graft");
    const first = await installBundle(release(context, "1"), lasting);
    const inUse = openSync(join(lasting, "lib/libgraft.so"), "r");
    const update = release(context, "2");
    const fromTwoWindows = await Promise.all([installBundle(update, lasting), installBundle(update, lasting)]);

    assert.deepEqual(fromTwoWindows, [first, first]);
    assert.ok(first && isExecutable(first));
    assert.equal(readFileSync(join(lasting, "lib/libgraft.so"), "utf8"), "2");
    assert.equal(readFileSync(inUse, "utf8"), "1");
});

test("a copy that is up to date is not written again, so games are not rebuilt", async (context) => {
    const lasting = createTree(context, {});
    const carried = release(context, "1");
    await installBundle(carried, lasting);
    const before = statSync(join(lasting, "lib/libgraft.so")).ino;
    await installBundle(carried, lasting);
    assert.equal(statSync(join(lasting, "lib/libgraft.so")).ino, before);
});

test("an extension that carries no graft installs none", async (context) => {
    const root = createTree(context, {});
    assert.equal(await installBundle(join(root, "graft"), join(root, "lasting")), undefined);
});
