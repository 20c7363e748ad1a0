# shellcheck shell=bash
# Checks the rules of docs/architecture.md that a compiler doesn't: `scripts/lint structure`.
# Each check looks at bridge/ and runtime/ in the current folder, and prints one line for each finding.

# The bridge's top-level folders. Each may include only those before it.
layers="base report binary build source patch game reload features front"
max_fields=16
io_headers='uv\.h|base/(file|process|system)\.h'
io_functions='uv_.*|std(in|out|err)|(f|fd|fre|p)?open(at|dir)?(64)?|creat|[fp]?(read|write)v?(64)?|v?[fd]?printf|f?puts'
io_functions+='|[fl]?stat(64)?|access|realpath|readlink|mkdir|rename|unlink|remove|mmap(64)?|ioctl|socket|connect|poll'
io_functions+='|(send|recv)(msg)?|fork|exec[lv].*|posix_spawnp?|system|kill|ptrace|syscall|dlopen|u?sleep|nanosleep'

check_folders() {
    local folder
    for folder in bridge/*/; do
        [[ " $layers " == *" $(basename "$folder") "* ]] ||
            echo "$folder: the bridge has only ten top-level folders. Move this into one of: $layers."
    done
}

# Prints "FILE LINE HEADER" for each include of one of the bridge's own headers, however the path is spelled.
list_includes() {
    local file line name header
    grep -rnE --include='*.[ch]' '^\s*#\s*include\s*["<]' bridge | sed -E 's/:([0-9]+):[^"<]*.([^">]*).*/ \1 \2/' |
        while read -r file line name; do
            header=${file%/*}/$name
            [ -f "$header" ] || header=bridge/$name
            [[ $header != *./* ]] || header=$(realpath -m --relative-to=. "$header")
            [[ ! -f $header || $header != bridge/* ]] || echo "$file $line $header"
        done | sort
}

# An include crosses between two sibling folders at the first component in which the two paths differ.
check_includes() {
    list_includes | awk -v layers="$layers" '
        function reaches(from, goal, search,    step) {
            if (from == goal) return 1
            if (visited[from] == search) return 0
            visited[from] = search
            for (step in folders)
                if ((from, step) in example && reaches(step, goal, search)) return 1
            return 0
        }
        BEGIN { for (i = split(layers, names); i; i--) rank["bridge/" names[i]] = i }
        {
            file_depth = split($1, file, "/"); header_depth = split($3, header, "/"); parent = ""
            for (i = 1; i < file_depth && i < header_depth && file[i] == header[i]; i++) parent = parent file[i] "/"
            if (i == file_depth || i == header_depth) next
            from = parent file[i]; to = parent header[i]; finding = $1 ":" $2 ": includes " $3
            if (parent == "bridge/") {
                if (from in rank && rank[to] > rank[from])
                    print finding ", but " file[i] "/ is below " header[i] "/. Move what both need down, or pass it in."
            } else if (parent == "bridge/features/") {
                print finding ", which is another feature. Move what both need below features/."
            } else if (!((from, to) in example)) {
                example[from, to] = finding; folders[to]
            }
        }
        END {
            for (edge in example) {
                split(edge, ends, SUBSEP)
                if (reaches(ends[2], ends[1], edge))
                    print example[edge] ", in a cycle: " ends[2] "/ leads back to " ends[1] "/. Make one independent."
            }
        }'
}

# The compiler tells which headers a file reaches, and the object's undefined symbols tell what it calls.
check_patch_io() {
    local object=$scratch/patch.o file found
    local remedy="but patch/ does no I/O. Have the caller do it, and pass in the result."
    find bridge/patch -name '*.c' | while read -r file; do
        gcc "${flags[@]}" -c "$file" -o "$object" -MD -MF "$object.d" || { echo "$file: doesn't compile." && continue; }
        found=$(grep -oE "\b($io_headers)" "$object.d" | sort -u | xargs)
        [ -z "$found" ] || echo "$file: reaches $found, $remedy"
        found=$(nm --undefined-only "$object" | awk '{ print $2 }' | grep -Ex "$io_functions" | xargs)
        [ -z "$found" ] || echo "$file: uses $found, $remedy"
    done
}

# clang-query prints the place of a struct once for each of its fields.
check_fields() {
    local query='match fieldDecl(isExpansionInMainFile(), hasParent(recordDecl().bind("struct")))'
    find bridge runtime -name '*.h' -print0 |
        xargs -0 -I {} "$(clang_tool clang-query)" -c 'set bind-root false' -c "$query" {} -- \
            -x c -include stdbool.h "${flags[@]}" 2>&1 |
        sed "s|^$PWD/||" | awk -F: -v limit=$max_fields '
            / error: / { print }
            /"struct" binds here/ { fields[$1 ":" $2 ":" $3]++ }
            END {
                for (place in fields)
                    if (fields[place] > limit)
                        print place ": this struct has " fields[place] " fields, and the limit in a header is " limit \
                            ". Split it by responsibility, or make it private to one .c file."
            }'
}

# Prints all findings. $scratch and $flags are the caller's.
check_structure() {
    { check_folders; check_includes; check_patch_io; check_fields; } | sort -u
}

# The checks' own test: a small tree that breaks each rule, beside files that are just within them.
check_the_checks() (
    put() { mkdir -p "${1%/*}" && printf '%s\n' "${@:2}" >"$1"; }
    mkdir "$scratch/tree" && cd "$scratch/tree" || exit
    put bridge/extra/folder.h
    put bridge/base/file.h
    put bridge/base/upward.h '#include "../report/fine.h"'
    put bridge/report/fine.h '#include "base/file.h"' "struct fine { int $(seq -s, -f f%g $max_fields); };"
    put bridge/features/a/feature.h '#include "features/b/fine.h"'
    put bridge/features/b/fine.h
    put bridge/build/a/cycle.h '#include "build/b/fine.h"'
    put bridge/build/b/cycle.h '#include "build/a/fine.h"'
    put bridge/build/c/fine.h '#include "build/a/fine.h"'
    put bridge/build/a/fine.h
    put bridge/build/b/fine.h
    put bridge/patch/header.c '#include "report/fine.h"'
    put bridge/patch/call.c '#include <stdio.h>' 'void *f(void) { return fopen("f", "r"); }'
    put bridge/patch/fine.c '#include <stdio.h>' 'void f(char *text, int n) { snprintf(text, 9, "%d", n); }'
    put runtime/wide.h "struct wide { int $(seq -s, -f f%g 0 $max_fields); };"
    diff <(check_structure | cut -d: -f1) <(printf '%s\n' runtime/wide.h bridge/{extra/,base/upward.h} \
        bridge/{features/a/feature.h,build/{a,b}/cycle.h,patch/{header,call}.c} | sort)
)

# run_structure_checks FLAG...: the flags find the headers of the bridge's libraries.
run_structure_checks() (
    flags=(-w -D_GNU_SOURCE -DGRAFT_API= '-DGRAFT_VERSION=""' -Ibridge -Iruntime -Iruntime/include "$@")
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    check_the_checks || fail "the structure checks miss the files marked >, or wrongly report those marked <."
    ! check_structure | grep .
)
