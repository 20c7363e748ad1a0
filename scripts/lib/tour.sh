# shellcheck shell=bash
# The demo for a machine with no display. It starts a copy of pulse under `graft run`, saves edits as a user would, and
# shows the game's own status line before and after each. It fails if the game doesn't do what it says.

# wait_for WHAT TEST...
wait_for() {
    local deadline=$((SECONDS + 120))
    until "${@:2}"; do
        kill -0 "$tour_graft" 2>/dev/null || fail "the game ended while waiting for $1."
        [ $SECONDS -lt $deadline ] || fail "gave up waiting for $1."
        sleep 0.05
    done
}

# has_more FILE TEXT COUNT: whether more than COUNT lines of FILE hold TEXT.
has_more() {
    [ -f "$1" ] && [ "$(grep -cF "$2" "$1")" -gt "$3" ]
}

# Waits for a status line that the game began after now, and prints it.
show_status() {
    wait_for "the next frame" has_more status frame= $(($(grep -c frame= status) + 1))
    tour_status=$(grep frame= status | tail -n 1)
    echo "   game: $tour_status"
}

# The value of a field of the status line that was shown last.
field() {
    sed -E "s/.*\\b$1=([^ ]*).*/\\1/" <<<"$tour_status"
}

# save FILE OLD NEW EVENT: replaces a text, and waits for the event that must follow.
save() {
    local text events
    text=$(<"$1")
    [[ $text == *"$2"* ]] || fail "samples/pulse/$1 no longer holds \"$2\". Undo your edits to it, then try again."
    events=$(grep -cF "\"$4\"" events) || true
    printf '   %s\n     - %s\n     + %s\n' "$1" "$2" "$3"
    printf '%s\n' "${text/"$2"/"$3"}" >"$1"
    wait_for "the event $4" has_more events "\"$4\"" "$events"
}

# keep_screenshot NUMBER FILE: the game takes one at the start and after each reload.
keep_screenshot() {
    wait_for "a screenshot" has_more status screenshot= $(($1 - 1))
    cp screen.bmp "$2"
}

tour_code() {
    say "1. New code goes in, and the game goes on from where it was"
    show_status
    keep_screenshot 1 "$1/before.bmp"
    save red_cell.c "color = 0xe8323c" "color = 0x2fa8ff" reloaded
    keep_screenshot 2 "$1/after.bmp"
    save game.c "heart_rate = 64" "heart_rate = 150" reloaded
    show_status
    [ "$(field bpm)" = 150 ] || fail "the heart rate did not change."
}

tour_mistakes() {
    say "2. A typo in the plugin is reported, and the old code runs until it is fixed"
    save plugins/virus.c ".population = 7" ".population = thirty" failed
    save plugins/virus.c ".population = thirty" ".population = 30" reloaded
    show_status

    say "3. A crash stops only the cells that crash"
    local good="cell_drift(cell, 1.8f);" bad="cell_drift(NULL, 1.8f);"
    save white_cell.c "$good" "$bad" crashed
    show_status
    save white_cell.c "$bad" "$good" reloaded
}

tour_data() {
    say "4. With the world standing still, a struct gains a field. \`places\` is a hash of where every cell is"
    save game.c "game_speed = 1" "game_speed = 0" reloaded
    show_status
    local places bytes
    places=$(field places) bytes=$(field cell_bytes)
    save engine/world.h "enum species species;" "double armor; enum species species;" reloaded
    show_status
    [ "$(field cell_bytes)" -gt "$bytes" ] || fail "the cells did not grow."
    [ "$(field places)" = "$places" ] || fail "the cells did not keep their places."
}

end_tour() {
    if [ -n "${tour_graft-}" ]; then
        kill "$tour_graft" 2>/dev/null || true
        wait "$tour_graft" || true
    fi
    rm -rf "$tour_folder"
}

# shellcheck disable=SC2154 # scripts/demo sets $build
tour() {
    local pictures=$build/demo
    tour_folder=$(mktemp -d -t graft-demo.XXXXXX)
    trap end_tour EXIT
    mkdir -p "$pictures"
    tar -C samples --exclude=pulse/build -c pulse | tar -C "$tour_folder" -x
    build_pulse "$tour_folder/pulse"
    cd "$tour_folder/pulse" || exit

    say "Starting it with no window: graft run -- build/pulse"
    touch status
    SDL_VIDEODRIVER=dummy "$build/bin/graft" run --events events -- build/pulse --report status --screenshot screen.bmp &
    tour_graft=$!
    wait_for "Graft to be ready" has_more events '"ready"' 0
    tour_code "$pictures"
    tour_mistakes
    tour_data
    say "That was one run of the game. The first edit is in $pictures/before.bmp and after.bmp"
}
