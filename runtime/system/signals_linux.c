/* Implements signals.h with raw system calls. The kernel's signal set is the first 64 bits of a sigset_t, with bit N -
 * 1 for signal N. */
#include "system/signals.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void set_kernel_mask(const void *mask, sigset_t *old) {
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, mask, old, sizeof(uint64_t));
}

void signals_set_mask(const sigset_t *mask, sigset_t *old) {
    set_kernel_mask(mask, old);
}

void signals_block_all(sigset_t *old) {
    set_kernel_mask(&(uint64_t){UINT64_MAX}, old);
}

void signals_block_all_but_libcs(void) {
    set_kernel_mask(&(uint64_t){~(UINT64_C(3) << 31)}, NULL); /* glibc's are 32 and 33 */
}

bool signals_send(int thread, int number) {
    return tgkill(getpid(), thread, number) == 0;
}

void signals_send_again(int number, siginfo_t *info) {
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info);
}

bool signals_take_pending(int number, siginfo_t *info) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    return syscall(SYS_rt_sigtimedwait, &only, info, &(struct timespec){0}, sizeof(uint64_t)) == number;
}
