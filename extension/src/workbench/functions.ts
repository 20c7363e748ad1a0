/**
 * Finds the functions that a C or C++ text defines outside classes, with no language server.
 *
 * Comments, literals and directives are blanked first, so that every offset stays. What is left is cut at `;`, `{` and
 * `}`, and the piece before a `{` tells what that opens: a namespace, a function, or something else. Macros are not
 * expanded, so a function that one defines is not found.
 */

export interface FunctionDefinition {
    /** With its namespaces. */
    name: string;
    /** Of the first word of its definition. */
    offset: number;
    /** Empty for `(void)` too. */
    parameters: string;
    returnsVoid: boolean;
}

const comment = String.raw`//(?:\\\r?\n|.)*|/\*[^]*?(?:\*/|$(?![^]))`;
const rawString = String.raw`R"(?<delimiter>[^\s()\\]{0,16})\([^]*?(?:\)\k<delimiter>"|$(?![^]))`;
const quoted = String.raw`"(?:\\\r?[^]|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`;
/** It may hold `'` between its digits, which opens no literal. */
const number = String.raw`\b\d[\w.']*`;
const inert = new RegExp([comment, rawString, quoted, number].join("|"), "g");
const directiveOrMark = /^[ \t\ufeff]*#[ \t]*(?<directive>\w*)(?<rest>(?:\\\r?\n|.)*)|[;{}]/gm;

const attribute = /\[\[[^\]]*\]\]|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)/g;
/** A line such as `MODULE(render)`, which needs no `;` after it. */
const macroLine = /^[ \t]*[A-Z_][A-Z\d_]*\([^()\n]*\)[ \t]*\r?$/gm;
const namespaceHead = /^(?:(?:inline\s+)?namespace\b\s*(?<name>[\w:]*)|extern)$/;
const functionHead =
    /^(?<result>[^()=]*[\s*&>])(?<name>[\p{L}_][\p{L}\w]*)\s*\((?<parameters>[^()]*)\)\s*(?:noexcept(?:\s*\([^()]*\))?\s*)?(?:->(?<trailing>[^()]*))?$/u;
/** A longer piece is no function's head, and would be slow to match. */
const longestHead = 2000;

function blank(text: string): string {
    return text.replace(/[^\r\n]/g, " ");
}

/** An open brace: a namespace's name, which may be empty, or null for any other. */
type Scope = string | null;

interface Conditional {
    /** Each branch starts from the braces that were open at the `#if`. */
    scopes: Scope[];
    isDead: boolean;
}

class Scanner {
    readonly found: FunctionDefinition[] = [];
    private scopes: Scope[] = [];
    private readonly conditionals: Conditional[] = [];

    directive(name: string, rest: string): void {
        const innermost = this.conditionals.at(-1);
        if (name.startsWith("if")) {
            this.conditionals.push({ scopes: [...this.scopes], isDead: name === "if" && rest.trim() === "0" });
        } else if (name.startsWith("el") && innermost) {
            this.scopes = [...innermost.scopes];
            innermost.isDead = false;
        } else if (name === "endif" && this.conditionals.pop()?.isDead && innermost) {
            this.scopes = innermost.scopes;
        }
    }

    open(piece: string, offset: number): void {
        const words = piece.trimStart();
        const matters = this.scopes.at(-1) !== null && words.length <= longestHead;
        const bare = matters ? words.replace(attribute, blank).replace(macroLine, blank) : "";
        const head = bare.trim().replace(/\s+/g, " ");
        const namespace = namespaceHead.exec(head);
        if (!namespace && !this.conditionals.some(({ isDead }) => isDead)) {
            this.note(head, offset + piece.length - words.length + bare.search(/\S/));
        }
        this.scopes.push(namespace ? (namespace.groups?.name ?? "") : null);
    }

    close(): void {
        this.scopes.pop();
    }

    private note(head: string, offset: number): void {
        const { result, name, parameters = "", trailing } = functionHead.exec(head)?.groups ?? {};
        if (result && name && !/\b(template|operator|consteval)\b|::\s*$/.test(result)) {
            this.found.push({
                name: [...this.scopes.filter(Boolean), name].join("::"),
                offset,
                parameters: parameters.trim().replace(/^void$/, ""),
                returnsVoid: /\bvoid\b[^*>]*$/.test(trailing ?? result),
            });
        }
    }
}

export function findFunctions(text: string): FunctionDefinition[] {
    const code = text.replace(inert, (match) => (/^\d/.test(match) ? match : blank(match)));
    const scanner = new Scanner();
    let start = 0;
    for (const { 0: mark, index, groups } of code.matchAll(directiveOrMark)) {
        if (mark === "{") {
            scanner.open(code.slice(start, index), start);
        } else if (mark === "}") {
            scanner.close();
        } else if (mark !== ";") {
            scanner.directive(groups?.directive ?? "", groups?.rest ?? "");
        }
        start = index + mark.length;
    }
    return scanner.found;
}

/** The `void snippet(void *context)` that makes a file a snippet. */
export function findSnippetEntry(text: string): FunctionDefinition | undefined {
    return /\bsnippet\s*\(/.test(text)
        ? findFunctions(text).find(
              ({ name, returnsVoid, parameters }) => name === "snippet" && returnsVoid && /^void ?\*/.test(parameters),
          )
        : undefined;
}
