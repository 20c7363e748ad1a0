/** When a save counts as being on disk. */

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { renameSync, symlinkSync } from "node:fs";
import { test, type TestContext } from "node:test";
import { Writes } from "../../extension/src/editing/writes";
import { Sandbox } from "./support/sandbox";

function createWrites(context: TestContext) {
    const sandbox = new Sandbox(context);
    const heard = new EventEmitter();
    const written: string[] = [];
    const writes = new Writes((file) => heard.emit(file, written.push(file)));
    context.after(() => writes.dispose());
    const expect = (name: string, text: string) => {
        writes.expect(sandbox.path(name), () => text);
        return once(heard, sandbox.path(name));
    };
    sandbox.write("a.c", "old");
    sandbox.write("b.c", "old");
    return { sandbox, writes, written, expect };
}

test("a save is seen once it is whole, and not again when the editor confirms it", async (context) => {
    const { sandbox, writes, written, expect } = createWrites(context);
    const a = expect("a.c", "café\r\n");
    const b = expect("b.c", "new");
    sandbox.write("a.c", "caf");
    sandbox.write("b.c", "new");
    await b;
    assert.deepEqual(written, [sandbox.path("b.c")]);
    sandbox.write("a.c", "\ufeffcafé\r\n");
    await a;
    writes.confirm(sandbox.path("a.c"));
    assert.equal(written.length, 2);
});

test("a save is seen behind a link, and when it is renamed into place", async (context) => {
    const { sandbox, written, expect } = createWrites(context);
    sandbox.write("other/real.c", "old");
    symlinkSync("other/real.c", sandbox.path("link.c"));
    const seen = expect("link.c", "new");
    sandbox.write("other/real.c.tmp", "new");
    renameSync(sandbox.path("other/real.c.tmp"), sandbox.path("other/real.c"));
    await seen;
    assert.deepEqual(written, [sandbox.path("link.c")]);
});

test("a save that can't be watched counts when the editor confirms it", (context) => {
    const { sandbox, writes, written, expect } = createWrites(context);
    void expect("new.c", "text");
    writes.confirm(sandbox.path("new.c"));
    assert.deepEqual(written, [sandbox.path("new.c")]);
});
