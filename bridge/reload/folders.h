/* Where a bridge keeps its files. The caller frees all paths and messages. */
#pragma once

/* Makes wire_folder()/session-PID afresh, with the link by which a game preloads the runtime. Returns null, with a
 * message. */
char *folders_make_own(char **error);
/* The folder for what is kept between runs, or null if the user has none. */
char *folders_find_cache(void);
