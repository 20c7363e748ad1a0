/** The extension's connection to a real `graft dap`. */

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Adapter, type Message, MessageReader } from "../../extension/src/adapter";
import { required } from "./support/sandbox";

const graft = join(dirname(required("GRAFT_VSIX")), "bin/graft");

function start(program: string, ...args: string[]) {
    const heard = new EventEmitter();
    const toEditor: Message[] = [];
    const adapter = new Adapter(program, args, "/", {
        toEditor: (message) => heard.emit(message.type, toEditor.push(message)),
        event: () => undefined,
        ended: () => heard.emit("ended"),
    });
    return { adapter, heard, toEditor };
}

test("messages are read whole wherever the stream is cut", () => {
    const stream = Buffer.from('Content-Length: 14\r\n\r\n{"event":"é"}Content-Length: 9\r\n\r\n{"seq":2}');
    for (let cut = 0; cut <= stream.length; cut++) {
        const reader = new MessageReader();
        const messages = [...reader.read(stream.subarray(0, cut)), ...reader.read(stream.subarray(cut))];
        assert.deepEqual(messages, [{ event: "é" }, { seq: 2 }]);
    }
});

test("each answer goes to whoever asked", async () => {
    const { adapter, heard, toEditor } = start(graft, "dap");
    adapter.fromEditor({ seq: 1, type: "request", command: "graft/theirs" });
    await assert.rejects(adapter.request("graft/ours-é", {}), /no request 'graft\/ours-é'/);
    assert.deepEqual(
        toEditor.map(({ request_seq, command }) => [request_seq, command]),
        [[1, "graft/theirs"]],
    );
    adapter.stop();
    await once(heard, "ended");
    assert.deepEqual(
        toEditor.slice(1).map(({ event }) => event),
        ["terminated"],
    );
});

test("an adapter that fails says why, and leaves no request waiting", async () => {
    for (const [program, reason] of [
        [graft, /ended with status 2.*--nonsense/s],
        [`${graft}-missing`, /did not start.*ENOENT/],
    ] as const) {
        const { adapter, toEditor } = start(program, "dap", "--nonsense");
        adapter.fromEditor({ seq: 1, type: "request", command: "initialize" });
        await assert.rejects(adapter.request("graft/status", {}), reason);
        await assert.rejects(adapter.request("graft/status", {}), reason);
        assert.deepEqual(
            toEditor.map(({ event, success }) => event ?? success),
            ["output", false, "terminated"],
        );
    }
});
