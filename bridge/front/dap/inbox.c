#include "front/dap/inbox.h"

#include "base/memory.h"

#include <stdlib.h>

void inbox_put(struct inbox *inbox, enum sender sender, cJSON *message) {
    struct letter *letter = memory_alloc(sizeof *letter);
    letter->sender = sender;
    if (message) {
        letter->message = cJSON_CreateObject();
        letter->message->child = message->child;
        message->child = NULL;
    }
    *(inbox->last ? &inbox->last->next : &inbox->first) = letter;
    inbox->last = letter;
}

struct letter *inbox_take(struct inbox *inbox, unsigned senders) {
    struct letter *before = NULL, *letter = inbox->first;
    for (; letter && !(letter->sender & senders); letter = letter->next)
        before = letter;
    if (!letter)
        return NULL;
    *(before ? &before->next : &inbox->first) = letter->next;
    if (inbox->last == letter)
        inbox->last = before;
    return letter;
}

void inbox_discard(struct inbox *inbox, unsigned senders) {
    for (struct letter *letter; (letter = inbox_take(inbox, senders));)
        letter_destroy(letter);
}

void letter_destroy(struct letter *letter) {
    cJSON_Delete(letter->message);
    free(letter);
}
