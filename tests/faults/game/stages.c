/* Part of the fault tests' game. It stands between the runtime and libc, where it sees how far a reload has come, and
 * holds the reload at the stage that the test has asked for. It also has a second thread, which each frame asks. */
#include "stages.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <graft.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wire/snippet.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static __typeof__(&sendmsg) next_sendmsg;
static __typeof__(&pwrite) next_pwrite;
static sem_t question, answer;
static int open_preparations;

bool is_asked_for(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "asked/%s", name);
    return unlink(path) == 0;
}

void hold(const char *stage) {
    if (!is_asked_for(stage))
        return;
    char line[64];
    int release = open("release", O_RDWR);
    if (write(STDOUT_FILENO, line, (size_t)snprintf(line, sizeof line, "%s %d\n", stage, getpid())) < 0 ||
        read(release, line, 1) != 1)
        _exit(99);
    close(release);
}

static int hold_loader(struct dl_phdr_info *image, size_t size, void *stage) {
    (void)image, (void)size;
    hold(stage);
    return 1;
}

/* The runtime's first call comes before main(). Later ones may find another thread paused inside dlsym(). */
ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    if (!next_sendmsg) {
        next_sendmsg = NEXT(sendmsg);
        next_pwrite = NEXT(pwrite);
    }
    uint32_t kind = ((const struct wire_header *)message->msg_iov[0].iov_base)->kind;
    if (kind == WIRE_LOADED)
        hold("loaded");
    if (kind == WIRE_SNIPPET_LOADED)
        NEXT(dl_iterate_phdr)(hold_loader, "snippet");
    if (kind == WIRE_PAUSED)
        hold(((const struct wire_paused *)message->msg_iov[1].iov_base)->unprepared ? "paused" : "prepared");
    if (kind == WIRE_COMMITTED)
        hold("committed");
    return next_sendmsg(socket, message, flags);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    hold("committing");
    return next_pwrite(descriptor, bytes, size, offset);
}

/* The runtime looks at what is loaded a few times a second, with the dynamic linker's lock. */
int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *user) {
    static __typeof__(&dl_iterate_phdr) next;
    if (!next)
        next = NEXT(dl_iterate_phdr);
    next(hold_loader, "listing");
    return next(visit, user);
}

static void before_reload(void *unused) {
    (void)unused;
    open_preparations++;
    hold("preparing");
}

static void after_reload(void *unused) {
    (void)unused;
    open_preparations--;
}

static void *work(void *unused) {
    for (;;)
        if (sem_wait(&question) == 0)
            sem_post(&answer);
    return unused;
}

void check_health(void) {
    static pthread_t worker;
    if (!worker) {
        sem_init(&question, 0, 0);
        sem_init(&answer, 0, 0);
        pthread_create(&worker, NULL, work, NULL);
        graft_before_reload(before_reload, NULL);
        graft_after_reload(after_reload, NULL);
    }
    sem_post(&question);
    while (sem_wait(&answer) != 0)
        continue;
    if (open_preparations)
        printf("a preparation was never taken back: ");
}
