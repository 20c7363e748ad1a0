/* What a game can tell Graft about its data. Part of graft.h: include that. */
#ifndef GRAFT_DATA_H
#define GRAFT_DATA_H

#endif
