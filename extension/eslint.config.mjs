import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(js.configs.recommended, typescript.configs.strictTypeChecked, {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
        curly: "error",
        eqeqeq: "error",
        "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
        "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
        // The test runner waits for its own tests.
        "@typescript-eslint/no-floating-promises": [
            "error",
            { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["test", "describe"] }] },
        ],
    },
});
