/** A user's names and messages stay text in the views that would read them as markup. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutIcons, withoutLinks } from "../../extension/src/text";

test("a message can't become a link that runs a command", () => {
    const message = "[a](command:workbench.action.quit) and handlers[i](x)";
    assert.doesNotMatch(withoutLinks(message), /\]\(/);
    assert.equal(withoutLinks(message).replaceAll("\u200b", ""), message);
});

test("a name can't become an icon, and other text is left alone", () => {
    assert.equal(withoutIcons("$(bug) $(sync~spin).c"), "\\$(bug) \\$(sync~spin).c");
    assert.equal(withoutIcons("`a` $(touch ran) 'b'"), "`a` $(touch ran) 'b'");
});
