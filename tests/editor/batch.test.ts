/** Which saves go to Graft together. */

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { graceMs, patienceMs, SaveBatch } from "../../extension/src/editing/batch";

function createBatch(context: TestContext): { batch: SaveBatch; sent: string[][] } {
    context.mock.timers.enable({ apis: ["setTimeout"] });
    const sent: string[][] = [];
    const batch = new SaveBatch((saves) =>
        sent.push(saves.map(({ file, explicit }) => (explicit ? file : `(${file})`))),
    );
    return { batch, sent };
}

test("a lone save goes at once", (context) => {
    const { batch, sent } = createBatch(context);
    batch.announce("a.c", true);
    batch.finish("a.c", false);
    assert.deepEqual(sent, [["a.c"]]);
});

test("Save All is one batch", (context) => {
    const { batch, sent } = createBatch(context);
    batch.announce("a.c", true);
    batch.announce("b.h", true);
    batch.finish("a.c", true);
    context.mock.timers.tick(graceMs * 2);
    batch.finish("b.h", false);
    assert.deepEqual(sent, [["a.c", "b.h"]]);
});

test("a file that is announced late joins the batch", (context) => {
    const { batch, sent } = createBatch(context);
    batch.announce("a.c", true);
    batch.finish("a.c", true);
    batch.announce("b.h", true);
    context.mock.timers.tick(graceMs * 2);
    batch.finish("b.h", false);
    assert.deepEqual(sent, [["a.c", "b.h"]]);
});

test("a file that may be with its formatter holds a save back only for a moment", (context) => {
    const { batch, sent } = createBatch(context);
    batch.announce("a.c", true);
    batch.finish("a.c", true);
    context.mock.timers.tick(graceMs);
    assert.deepEqual(sent, [["a.c"]]);
});

test("a write that fails holds back neither its batch nor the next", (context) => {
    const { batch, sent } = createBatch(context);
    batch.announce("read-only.c", true);
    batch.announce("a.c", true);
    batch.finish("a.c", true);
    context.mock.timers.tick(patienceMs);
    batch.finish("b.c", false);
    assert.deepEqual(sent, [["a.c"], ["b.c"]]);
});

test("auto saves are told from explicit ones", (context) => {
    const { batch, sent } = createBatch(context);
    batch.announce("a.c", false);
    batch.finish("a.c", false);
    assert.deepEqual(sent, [["(a.c)"]]);
});
