/** The words of a shell's command line: making one that stays text, and reading a line of them back. */

export function quoteWord(word: string): string {
    return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export interface Words {
    words: string[];
    /** The line also holds something that only a shell does, such as a redirection, a wildcard or a variable. */
    needsShell: boolean;
}

/** VS Code's own `${…}` may hold spaces, and is no work of a shell's. */
const pieces = /(\$\{[^}]*\})|'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|(\s+)|(.)/gs;

export function splitWords(line: string): Words {
    const words: string[] = [];
    let needsShell = false;
    let inWord = false;
    for (const [, variable, single, double, escaped, space, plain] of line.matchAll(pieces)) {
        needsShell ||= /[<>|&;*?$`'"]/.test(plain ?? "") || /(?<!\\)(\$(?!\{)|`)/.test(double ?? "");
        const text = variable ?? single ?? double?.replace(/\\([\\"$`])/g, "$1") ?? escaped ?? plain ?? "";
        if (space === undefined) {
            words.push((inWord ? (words.pop() ?? "") : "") + text);
        }
        inWord = space === undefined;
    }
    return { words, needsShell };
}
