#include "patch/commit.h"

#include "wire/wire.h"

static void add_write(struct commit *commit, struct wire_write write, const void *bytes) {
    buffer_append(&commit->writes, &write, sizeof write);
    buffer_append(&commit->writes, bytes, write.size);
    buffer_append(&commit->writes, NULL, wire_padded(write.size) - write.size);
}

void commit_write(struct commit *commit, uint64_t address, const void *bytes, size_t size) {
    add_write(commit, (struct wire_write){.address = address, .size = (uint32_t)size}, bytes);
}

void commit_write_code(struct commit *commit, struct machine_code code) {
    commit_write(commit, code.address, code.bytes, code.size);
}

void commit_write_bits(struct commit *commit, uint64_t address, uint8_t byte, uint8_t mask) {
    add_write(commit, (struct wire_write){.address = address, .size = 1, .keep = (uint8_t)~mask}, &byte);
}

size_t commit_encoded_size(const struct commit *commit) {
    return sizeof(struct wire_commit) + wire_padded(commit->migration.size) + commit->writes.size +
           list_size(&commit->calls);
}

void commit_encode(const struct commit *commit, uint32_t serial, struct buffer *body) {
    struct wire_commit head = {.serial = serial,
                               .migration_size = (uint32_t)commit->migration.size,
                               .writes_size = (uint32_t)commit->writes.size,
                               .calls_size = (uint32_t)list_size(&commit->calls)};
    buffer_append(body, &head, sizeof head);
    buffer_append(body, commit->migration.bytes, commit->migration.size);
    buffer_append(body, NULL, wire_padded(commit->migration.size) - commit->migration.size);
    buffer_append(body, commit->writes.bytes, commit->writes.size);
    buffer_append(body, commit->calls.items, list_size(&commit->calls));
}

void commit_deinit(struct commit *commit) {
    buffer_deinit(&commit->migration);
    buffer_deinit(&commit->writes);
    list_clear(&commit->calls);
}
