/* The folder that lasts as long as the game, whichever bridges come and go: wire_folder()/generations-PID.
 *
 * It holds the shared objects that the game has loaded, which a debugger reads, and the journal: a file to which each
 * bridge appends what it is about to change in the game. steps/adoption.h says what the records hold. */
#pragma once

#include "base/encoding.h"

enum record_kind {
    RECORD_GENERATION = 1,
    RECORD_COMMIT,
    RECORD_SNIPPET,
};

struct journal_record {
    enum record_kind kind;
    struct decoder body;
};
DEFINE_LIST(journal_record_list, struct journal_record);

struct journal;

/* Makes the game's folder if need be, and reads the records of earlier bridges. `session_folder` is this bridge's. */
struct journal *journal_open(int game_pid, bool is_new_game, const char *session_folder);
/* Removes the folder, unless the game runs on and another bridge would need it. Accepts null. */
void journal_close(struct journal *journal, bool game_has_ended);
const char *journal_folder(const struct journal *journal);
/* A path in the folder for a new shared object, which the caller frees. The dynamic linker and the debugger tell
 * libraries apart by their paths, so none is given twice. */
char *journal_name_library(struct journal *journal, const char *name);

/* Gives the earlier bridges' records, oldest first. They last until journal_end_reading(), which has to follow the last
 * before any record is appended. */
bool journal_read(struct journal *journal, struct journal_record *record);
void journal_end_reading(struct journal *journal);

/* An encoder for the next record. */
struct encoder journal_begin(const struct journal *journal, enum record_kind kind);
/* Appends the record, and frees its bytes. If that fails, as on a full disk, no later record is written either. */
void journal_append(struct journal *journal, struct encoder *record);
