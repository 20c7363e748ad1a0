/* Not for games. Graft includes this where it compiles a running function so that a call can enter it in the middle.
 *
 * Such a continuation is the function's own text with these macros around some statements. A fresh call runs all of it,
 * with locals of its own. A call that is resumed has a `point`: until it arrives there, it passes over the statements
 * that have run before, and each local is the one that the old frame has.
 *
 * Statements are numbered in the order of the text. The point before statement N is 2N, and the one after it 2N + 1.
 * All names begin with graft__, and the bridge takes those out of the debug info. */
#ifndef GRAFT_RESUME_H
#define GRAFT_RESUME_H

struct graft__frame {
    unsigned point;
    unsigned call;              /* the number of the call that has just returned to the old code, or 0 */
    const unsigned char *steps; /* what to do with each statement on the way to the point, or null */
    void *activation;           /* null in a fresh call */
    void *scratch, *target;     /* of a statement that is merged */
};

#ifdef __cplusplus
extern "C" {
#endif

/* Fills in the frame and the addresses of the locals. */
void graft_resume_begin(struct graft__frame *frame, void **slots, unsigned long count);
/* Where a statement on the way is to store its value, and the end of any such statement. */
void *graft_resume_target(struct graft__frame *frame, unsigned statement, void *target, unsigned long size);
void graft_resume_done(struct graft__frame *frame, unsigned statement);
/* Returns the exception to go on with, or null. */
void *graft_resume_arrive(struct graft__frame *frame);
/* Destroys the removed locals that go ahead of this one; those that go last for a slot of -1. */
void graft_resume_leave(struct graft__frame *frame, long slot);
/* Whatever its type, returns what the callee has returned. */
void graft_resume_result(void);

#ifdef __cplusplus
}
#endif

/* Tells the bridge of a local, and leaves it room in the debug info to describe the local anew. */
#define GRAFT__MARK(name) char name, graft__room_##name, graft__more_##name;
#define GRAFT__WITHIN(first, end) (graft__frame.point / 2 >= (first) && graft__frame.point / 2 < (end))
#define GRAFT__STEP(statement, step) (graft__frame.steps && (graft__frame.steps[statement] & (step)))
#define GRAFT__RUNS(statement) (!graft__frame.point || GRAFT__STEP(statement, 1))
#define GRAFT__REACHES(statement, end)                                                                                 \
    (GRAFT__RUNS(statement) || (GRAFT__WITHIN(statement, end) && graft__frame.point != 2 * (statement) + 1))
#define GRAFT__SKIPS_CALLS(statement) (graft__frame.point && GRAFT__STEP(statement, 4))
#define GRAFT__DONE(statement)                                                                                         \
    if (graft__frame.point)                                                                                            \
        graft_resume_done(&graft__frame, statement);
#define GRAFT__TARGET(statement, place, size)                                                                          \
    (graft__frame.point ? graft_resume_target(&graft__frame, statement, (void *)(place), size) : (void *)(place))
#define GRAFT__RETURNED(number) (graft__frame.call == (number) && !(graft__frame.call = 0))

#ifndef __cplusplus

#define GRAFT__BEGIN(count)                                                                                            \
    struct graft__frame graft__frame;                                                                                  \
    void *graft__slots[count];                                                                                         \
    graft_resume_begin(&graft__frame, graft__slots, count);
#define GRAFT__ARRIVE(number)                                                                                          \
    if (graft__frame.point == (number))                                                                                \
        graft_resume_arrive(&graft__frame);
/* Each use of a local. A goto may have passed over its declaration. */
#define GRAFT__LOCAL(slot, name) (*(graft__slots[slot] ? (__typeof__(&(name)))graft__slots[slot] : &(name)))
#define GRAFT__PARAMETER(slot, name)                                                                                   \
    if (!graft__frame.activation)                                                                                      \
        graft__slots[slot] = (void *)&(name);
#define GRAFT__KEEP(statement, slot, name)                                                                             \
    GRAFT__PARAMETER(slot, name)                                                                                       \
    else __builtin_memcpy(GRAFT__TARGET(statement, graft__slots[slot], sizeof(name)), (void *)&(name), sizeof(name));
/* These two stand around the left side of an assignment. */
// clang-format off
#define GRAFT__ASSIGN(statement) (*__extension__({ __auto_type graft__place = &(
#define GRAFT__ASSIGNED(statement) ); (__typeof__(graft__place))GRAFT__TARGET(statement, graft__place, sizeof *graft__place); }))
// clang-format on
#define GRAFT__RESULT(type) ((__typeof__(type)(*)(void))graft__result)()
#define GRAFT__NOTHING 0

/* gcc would replace a direct call through another type by a trap. */
static __inline__ __attribute__((always_inline)) void (*graft__result_function(void))(void) {
    void (*volatile function)(void) = graft_resume_result;
    return function;
}
#define graft__result graft__result_function()

#else

#ifdef __clang__
#define GRAFT__INLINE inline __attribute__((always_inline, nodebug))
#else
#define GRAFT__INLINE inline __attribute__((always_inline, artificial))
#endif

extern "C++" {

namespace __graft {

struct place {
    void *address;
};

/* Its member is initialized as `T name = ...;` would be. */
template <class T> struct box { T value; };

template <class T, unsigned long bound> struct bounded;
template <class T, unsigned long bound> struct bounded<T[], bound> { typedef T graft__type[bound]; };

template <class T> struct plain { typedef T graft__type; };
template <class T> struct plain<T &> { typedef T graft__type; };
template <class T> struct plain<T &&> { typedef T graft__type; };

template <class T> GRAFT__INLINE T &bind(void *slot, T *) {
    return *(T *)slot;
}

template <unsigned long size, class T> GRAFT__INLINE T &bind_within(void *slot, T *) {
    static_assert(sizeof(T) <= size, "gcc and clang disagree on the size of this local");
    return *(T *)slot;
}

/* The slot of a reference holds a pointer. */
template <class T> GRAFT__INLINE T &parameter(void *&slot, void *&, plain<T>, T &own) {
    return *(T *)(slot = slot ? slot : (void *)__builtin_addressof(own));
}

template <class T> GRAFT__INLINE T &parameter(void *&slot, void *&pointer, plain<T &>, T &own) {
    pointer = (void *)__builtin_addressof(own);
    return **(T **)(slot = slot ? slot : &pointer);
}

template <class T> GRAFT__INLINE T &parameter(void *&slot, void *&pointer, plain<T &&>, T &own) {
    return parameter(slot, pointer, plain<T &>(), own);
}

template <class T> GRAFT__INLINE T &assigned(graft__frame &graft__frame, unsigned statement, T &target) {
    return *(T *)GRAFT__TARGET(statement, __builtin_addressof(target), sizeof target);
}

/* Gives decltype() the type that a local has when it is no reference. */
template <class T> T declared(T &);

struct nothing {
    template <class T> GRAFT__INLINE operator T() const {
        return T();
    }
};

struct result {
    template <class T> GRAFT__INLINE operator T() const {
        void (*volatile function)() = graft_resume_result;
        return ((T(*)())function)();
    }
};

template <class T> GRAFT__INLINE void destroy(T &local) {
    local.~T();
}

template <class T, unsigned long count> GRAFT__INLINE void destroy(T (&locals)[count]) {
    for (unsigned long i = count; i > 0; i--)
        destroy(locals[i - 1]);
}

/* Ends a local's life at the end of its scope. The way to the point only borrows the locals. */
template <class T> struct guard {
    graft__frame &frame;
    long slot;
    T &local;
    GRAFT__INLINE ~guard() noexcept(false) {
        if (frame.point)
            return;
        if (frame.activation)
            graft_resume_leave(&frame, slot);
        destroy(local);
    }
};

int resume_unwinding(void *exception) __asm__("_Unwind_Resume_or_Rethrow");
void terminate() __asm__("_ZSt9terminatev");

} // namespace __graft

GRAFT__INLINE void *operator new(decltype(sizeof 0), __graft::place place) {
    return place.address;
}

GRAFT__INLINE void operator delete(void *, __graft::place) {
}
}

#define GRAFT__BEGIN(count)                                                                                            \
    struct graft__frame graft__frame;                                                                                  \
    void *graft__slots[count];                                                                                         \
    graft_resume_begin(&graft__frame, graft__slots, count);                                                            \
    __graft::guard<unsigned> graft__guard = {graft__frame, -1, graft__frame.call};
#ifdef __cpp_exceptions
#define GRAFT__ARRIVE(number)                                                                                          \
    if (graft__frame.point == (number))                                                                                \
        if (void *graft__exception = graft_resume_arrive(&graft__frame))                                               \
            __graft::resume_unwinding(graft__exception), __graft::terminate();
#else
#define GRAFT__ARRIVE(number)                                                                                          \
    if (graft__frame.point == (number))                                                                                \
        graft_resume_arrive(&graft__frame);
#endif
#define GRAFT__OWN(slot, size, alignment)                                                                              \
    alignas(alignment) char graft__own_##slot[size];                                                                   \
    if (!graft__frame.activation)                                                                                      \
        graft__slots[slot] = graft__own_##slot;
#define GRAFT__NEW(statement, slot)                                                                                    \
    ::new (__graft::place{GRAFT__TARGET(statement, graft__slots[slot], sizeof graft__own_##slot)})
#define GRAFT__BOX(slot) __graft::box<graft__type_##slot>
#define GRAFT__GUARD(slot, name)                                                                                       \
    __graft::guard<typename __graft::plain<decltype(name)>::graft__type> graft__guard_##slot = {graft__frame, slot,    \
                                                                                                name};
#define GRAFT__ASSIGN(statement) __graft::assigned(graft__frame, statement, (
#define GRAFT__ASSIGNED(statement) ))
#define GRAFT__RESULT(type) __graft::result()
#define GRAFT__NOTHING __graft::nothing()

#endif

#endif
