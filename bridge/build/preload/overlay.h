/* What the bridge and libgraft-overlay.so, which it preloads into a compiler, agree on. */
#pragma once

/* A folder. The library appends to the file OVERLAY_TRACE in it. */
#define OVERLAY_FOLDER_VARIABLE "GRAFT_OVERLAY"
#define OVERLAY_TRACE "trace"
/* Followed by 0, 1 and so on: a resolved path, for which the folder's file with that number stands in. */
#define OVERLAY_FILE_VARIABLE "GRAFT_OVERLAY_"

/* A record of the trace is one of these, an absolute path, and a NUL. */
enum overlay_record {
    OVERLAY_OPENED = 'o',
    OVERLAY_SEEN = 's', /* a file whose status was asked for, or the program itself */
    OVERLAY_ABSENT = 'a',
    OVERLAY_REPLACED = 'r', /* its stand-in was opened */
};
