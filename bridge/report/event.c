#include "report/event.h"

#include <stdlib.h>

void event_deinit(struct event *event) {
    list_deinit(&event->files, free);
    list_deinit(&event->diagnostics, diagnostic_destroy);
}
