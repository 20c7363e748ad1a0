/** Which functions get a CodeLens. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { findFunctions, findSnippetEntry } from "../../extension/src/workbench/functions";

/** Those without parameters, each as it would be called. */
function calls(text: string): string[] {
    return findFunctions(text)
        .filter(({ parameters }) => parameters === "")
        .map(({ name, returnsVoid }) => `${name}()${returnsVoid ? ";" : ""}`);
}

test("C's definitions are found, and nothing else that has braces", () => {
    const text = `
        void declared(void);
        static void set_up(void) { if (ready()) { go(); } each_cell() { } }
        int with(int count) { return count; }
        struct point { int x; } origin = {0};
        int (*pointer)(void) = {0};
        struct point
        centre()
        {
            return origin;
        }
        static void *room(void) { return 0; }
        TEST() { }
        MODULE(render)
        __attribute__((section("a"), noinline)) void étoile( void ) { }`;
    assert.deepEqual(calls(text), ["set_up();", "centre()", "room()", "étoile();"]);
});

test("C++'s free functions have their namespaces, and members and templates are left out", () => {
    const text = `
        namespace game::ai { namespace { auto reset() noexcept -> void { } } std::vector<int> ids() { return {}; } }
        extern "C" { [[nodiscard]] int count() { return 1'000; } }
        class World : public Base { void clear() { } };
        void World::fill() { }
        World::World() : size{1} { }
        template <class T> void generic() { }
        std::function<void()> handler = []() { };
        bool operator!() { }
        void last() { }`;
    assert.deepEqual(calls(text), ["game::ai::reset();", "game::ai::ids()", "count()", "last();"]);
});

test("comments, literals and directives hide no function and add none", () => {
    const text = String.raw`
        /* void a(void) { */ // void b(void) { \
        void c(void) {
        #define OPEN void d(void) { \
            {
        const char *text = "}\" void e(void) {", brace = '{', *raw = R"x(" void f() { )" )x";
        #if 0
        void dead(void) { it's
        #endif
        #ifdef FAST
        void twice(void) {
        #else
        void twice(void) {
        #endif
        }
        void live(void) { }`;
    for (const variant of [text, `\ufeff#include "a.h"${text.replaceAll("\n", "\r\n")}`]) {
        assert.deepEqual(calls(variant), ["twice();", "twice();", "live();"]);
    }
});

test("a snippet is known by its entry, at the place where that starts", () => {
    const text = "#include <a.h>\n/* Spawns. */\nvoid snippet(void *context) {}\n";
    assert.equal(findSnippetEntry(text)?.offset, text.indexOf("void"));
    assert.equal(findSnippetEntry("// void snippet(void *context) {}\nint snippet(int line) {}"), undefined);
});

test("a large text that is half typed is still scanned to its end", () => {
    for (const filler of ["word ", "{", "[[", "/* ", 'R"(', "\n", "#if 1\n{", "a(", "__attribute__((", " "]) {
        assert.deepEqual(calls(`void first(void) { }\n${filler.repeat(100_000)} {`), ["first();"]);
    }
});
