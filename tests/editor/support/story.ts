/** Steps that play in one editor, each from where the last left off. */

import type { TestContext } from "node:test";
import type { Editor } from "./editor";

export type Step = (name: string, play: () => Promise<void>) => Promise<void>;

/** Each step is a subtest. One that fails says what the window showed, and ends the story. */
export function steps(context: TestContext, editor: Editor): Step {
    return async (name, play) => {
        const outcome = { passed: false };
        await context.test(name, async (step) => {
            try {
                await play();
                outcome.passed = true;
            } catch (error) {
                await editor.screenshot(`failure ${name}`);
                step.diagnostic(await editor.page.locator(".monaco-workbench").innerText());
                throw error;
            }
        });
        if (!outcome.passed) {
            throw new Error(`The story ended at: ${name}`);
        }
    };
}
