#pragma once

#define FIELDS(X) X(int, field0)
#define LABEL char label[8]

#define DECLARE(type, name) type name;

struct entity {
    FIELDS(DECLARE)
    int id;
    LABEL;
    long ticks;
    struct entity *next;
};
