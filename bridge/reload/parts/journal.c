/* The journal starts with the version of Graft that writes it. Each record is its size, its kind and its body. A bridge
 * may be killed in the middle of a write, so a last record that is cut off counts as never written. */
#include "reload/parts/journal.h"

#include "base/file.h"
#include "base/memory.h"
#include "wire/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char heading[32] = "Graft " GRAFT_VERSION " journal 2";

struct journal {
    char *folder;
    int descriptor; /* -1 once a write has failed */
    uint64_t size;  /* up to the end of the last record that was read or written */
    char *earlier;  /* the file as it was found, mapped; null once it has been read */
    size_t earlier_size;
    unsigned library_count;
};

static void forget_earlier(struct journal *journal) {
    if (journal->earlier)
        munmap(journal->earlier, journal->earlier_size);
    journal->earlier = NULL;
}

static void stop_writing(struct journal *journal) {
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    journal->descriptor = -1;
}

static void write_bytes(struct journal *journal, const void *bytes, size_t size) {
    if (pwrite(journal->descriptor, bytes, size, (off_t)journal->size) != (ssize_t)size)
        stop_writing(journal);
    journal->size += size;
}

/* Whoever sweeps the user's folder takes this one to be in use while a bridge answers at its `control`. */
static void link_control_socket(const char *folder, const char *session_folder) {
    char *link = string_format("%s/control", folder), *socket = string_format("%s/control", session_folder);
    unlink(link);
    if (symlink(socket, link) < 0)
        unlink(link);
    free(socket);
    free(link);
}

struct journal *journal_open(int game_pid, bool is_new_game, const char *session_folder) {
    char parent[WIRE_FOLDER_SIZE];
    wire_folder(parent);
    struct journal *journal = memory_alloc(sizeof *journal);
    journal->folder = string_format("%s/generations-%d", parent, game_pid);
    if (is_new_game) /* an earlier process may have had its id */
        folder_remove(journal->folder);
    mkdir(journal->folder, 0700);
    link_control_socket(journal->folder, session_folder);
    char *path = string_format("%s/journal", journal->folder);
    journal->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    free(path);
    off_t size = lseek(journal->descriptor, 0, SEEK_END);
    char *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, journal->descriptor, 0) : MAP_FAILED;
    journal->earlier = bytes == MAP_FAILED ? NULL : bytes;
    journal->earlier_size = (size_t)size;
    if (journal->earlier && journal->earlier_size >= sizeof heading && memcmp(bytes, heading, sizeof heading) == 0)
        journal->size = sizeof heading;
    else
        forget_earlier(journal);
    return journal;
}

void journal_close(struct journal *journal, bool game_has_ended) {
    if (!journal)
        return;
    if (game_has_ended || (!journal->size && !journal->earlier_size))
        folder_remove(journal->folder);
    forget_earlier(journal);
    stop_writing(journal);
    free(journal->folder);
    free(journal);
}

const char *journal_folder(const struct journal *journal) {
    return journal->folder;
}

char *journal_name_library(struct journal *journal, const char *name) {
    return string_format("%s/%s.%d.%u.so", journal->folder, name, getpid(), ++journal->library_count);
}

bool journal_read(struct journal *journal, struct journal_record *record) {
    if (!journal->earlier)
        return false;
    struct decoder file = decoder_over(journal->earlier, journal->earlier_size);
    file.at += journal->size;
    uint64_t size = decode_number(&file);
    if (file.failed || size > (size_t)(file.end - file.at))
        return false;
    file.end = file.at + size;
    journal->size = (uint64_t)(file.end - file.file);
    record->kind = (enum record_kind)decode_number(&file);
    record->body = file;
    return true;
}

void journal_end_reading(struct journal *journal) {
    forget_earlier(journal);
    if (journal->size && ftruncate(journal->descriptor, (off_t)journal->size) < 0)
        stop_writing(journal);
}

struct encoder journal_begin(const struct journal *journal, enum record_kind kind) {
    struct encoder record = {.start = journal->size ? journal->size : sizeof heading};
    encode_number(&record, 0);
    encode_number(&record, kind);
    return record;
}

void journal_append(struct journal *journal, struct encoder *record) {
    uint64_t size = record->bytes.size - sizeof size;
    memcpy(record->bytes.bytes, &size, sizeof size);
    if (!journal->size)
        write_bytes(journal, heading, sizeof heading);
    write_bytes(journal, record->bytes.bytes, record->bytes.size);
    buffer_deinit(&record->bytes);
}
