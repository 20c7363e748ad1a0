#include "front/dap/peers/message_queue.h"

#include "base/memory.h"

#include <stdlib.h>

void message_queue_put(struct message_queue *queue, enum sender sender, cJSON *message) {
    struct queued_message *entry = memory_alloc(sizeof *entry);
    entry->sender = sender;
    if (message) {
        entry->message = cJSON_CreateObject();
        entry->message->child = message->child;
        message->child = NULL;
    }
    *(queue->last ? &queue->last->next : &queue->first) = entry;
    queue->last = entry;
}

struct queued_message *message_queue_take(struct message_queue *queue, unsigned senders) {
    struct queued_message *before = NULL, *entry = queue->first;
    for (; entry && !(entry->sender & senders); entry = entry->next)
        before = entry;
    if (!entry)
        return NULL;
    *(before ? &before->next : &queue->first) = entry->next;
    if (queue->last == entry)
        queue->last = before;
    return entry;
}

void message_queue_discard(struct message_queue *queue, unsigned senders) {
    for (struct queued_message *entry; (entry = message_queue_take(queue, senders));)
        queued_message_destroy(entry);
}

void queued_message_destroy(struct queued_message *entry) {
    cJSON_Delete(entry->message);
    free(entry);
}
