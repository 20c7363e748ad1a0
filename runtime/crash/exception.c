/* Reads the C++ exception that a crashing thread is handling. An uncaught exception counts as being handled while
 * std::terminate() runs. The symbols here are those of the Itanium C++ ABI. They are weak, and so null in a game
 * without a shared C++ library. */
#include "crash/exception.h"

#include "system/wait.h"

#include <stdbool.h>
#include <string.h>

/* Places in the vtables of std::type_info and std::exception, in libstdc++ and libc++ alike. */
enum {
    SLOT_CAN_CATCH = 4,
    SLOT_WHAT = 2
};

struct type_info {
    bool (*const *methods)(const struct type_info *handler, const struct type_info *thrown, void **object, unsigned);
    const char *name;
};

struct exception {
    const char *(*const *methods)(const struct exception *self);
};

extern const struct type_info exception_type __asm__("_ZTISt9exception") __attribute__((weak));
const struct type_info *current_type(void) __asm__("__cxa_current_exception_type") __attribute__((weak));
void current_exception(void **result) __asm__("_ZSt17current_exceptionv") __attribute__((weak));
void end_catch(void) __asm__("__cxa_end_catch") __attribute__((weak));

static void copy_text(char *field, size_t size, const char *text) {
    if (text)
        memcpy(field, text, strnlen(text, size - 1));
}

/* std::current_exception() takes a reference that is never given back, so that no destructor runs in the signal
 * handler. */
void exception_describe(struct wire_crash *crash) {
    const struct type_info *type = current_type && current_exception && &exception_type ? current_type() : NULL;
    void *object = NULL;
    if (type)
        current_exception(&object);
    if (!object)
        return;
    copy_text(crash->exception_type, sizeof crash->exception_type, type->name + (type->name[0] == '*'));
    if (exception_type.methods[SLOT_CAN_CATCH](&exception_type, type, &object, 1))
        copy_text(crash->exception_text, sizeof crash->exception_text,
                  ((const struct exception *)object)->methods[SLOT_WHAT](object));
}

/* Does what __cxa_guard_abort() does when a constructor throws. A game with a static C++ library doesn't export that
 * function. */
void exception_reset_statics(const struct wire_verdict *verdict) {
    for (size_t i = 0; i < WIRE_UNFINISHED_LIMIT && verdict->unfinished_statics[i]; i++) {
        _Atomic uint32_t *guard = (_Atomic uint32_t *)verdict->unfinished_statics[i];
        *guard = 0;
        wake_static_guard(guard);
    }
}

void exception_end(void) {
    if (end_catch)
        end_catch();
}
