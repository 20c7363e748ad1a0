/* The functions of AddressSanitizer and ThreadSanitizer that the runtime uses. Each is weak, and so null in a game that
 * is built without that sanitizer. */
#pragma once

#include <stddef.h>

#define IF_SANITIZED __attribute__((weak, visibility("default")))

IF_SANITIZED int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const volatile void *, size_t),
                                                           void (*freed)(const volatile void *));

IF_SANITIZED int __asan_address_is_poisoned(const volatile void *address);
IF_SANITIZED size_t __asan_get_alloc_stack(const void *block, void **frames, size_t count, int *thread);
IF_SANITIZED void __asan_handle_no_return(void);
IF_SANITIZED void __asan_unpoison_memory_region(const volatile void *start, size_t size);

IF_SANITIZED void __tsan_acquire(void *address);
IF_SANITIZED void __tsan_init(void);
IF_SANITIZED void __tsan_release(void *address);
