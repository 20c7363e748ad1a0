/* Everything that the bridge needs to know about the game's processor, in terms that fit any processor.
 *
 * Each processor implements this header in a folder of its own beside it, and bridge/CMakeLists.txt picks the folder.
 * Registers are not declared here, because the runtime shares them: wire/wire.h gives their DWARF numbers by role
 * (WIRE_PC, WIRE_SP, WIRE_CALLEE_SAVED). */
#pragma once

#include "binary/target_memory.h"

#include <elf.h>

/* ---- Names and compiler flags ---- */

struct arch {
    const char *name;            /* for messages */
    const char *wrong_machine;   /* why a file for another processor is refused */
    const char *macro;           /* the line of `cc -dM -E` that tells a compiler for this processor */
    uint16_t elf_machine;        /* EM_ */
    uint64_t large_section_flag; /* the SHF_ flag that makes a linker put a section far from the code, or 0 */
    unsigned room_jump_distance; /* how far before a function's entry the `far_jump` of its room usually is */

    /* Each of these lists ends with null. */
    const char *const *triplets;            /* patterns for what compilers call Linux on this processor */
    const char *const *other_abi_flags;     /* make a compiler for this processor compile for another ABI */
    const char *const *entry_room_flags;    /* give every function a struct entry_room */
    const char *const *code_model_flags;    /* make every reference a whole address, which reaches anywhere */
    const char *const *realign_stack_flags; /* make gcc's functions align the stack without trusting their callers */
};

extern const struct arch arch;

/* ---- Reading instructions ---- */

/* Where execution goes after an instruction. */
enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* to the target or to the next instruction */
    FLOW_JUMP,
    FLOW_RETURN,
    FLOW_STOP /* nowhere: the instruction traps */
};

struct instruction {
    uint64_t address;
    size_t size;
    enum flow flow;
    bool is_nop;
    uint64_t target;       /* of a direct call, branch or jump; otherwise 0 */
    uint64_t operand;      /* the address that a PC-relative memory operand names; otherwise 0 */
    size_t immediate_size; /* if it loads a constant into a register, that many of its last bytes are the constant */
};

/* Decodes the instruction at the start of `bytes`, which are at `address` in the game. False if the instruction is cut
 * off or unknown. Then its length is unknown too, so nothing after it can be decoded. */
bool arch_decode(struct instruction *instruction, const unsigned char *bytes, size_t size, uint64_t address);
/* Whether the code before `address` can be a call. Code can't be decoded backwards, so other bytes may pass too. */
bool arch_may_follow_call(const struct target_memory *memory, uint64_t address);
/* Whether `address` is just after a system call, or at one, as it is when the kernel has set a thread back to retry. */
bool arch_is_at_system_call(const struct target_memory *memory, uint64_t address);
/* False if the code surely has no direct call of `callee`. Much quicker than decoding. */
bool arch_may_call(const unsigned char *bytes, size_t size, uint64_t address, uint64_t callee);
/* The address of the GOT entry through which the PLT entry at `address` jumps, or 0. */
uint64_t arch_plt_slot(const struct target_memory *memory, uint64_t address);

/* ---- Calls and the stack ---- */

/* What a call has left behind when the callee is about to run its first instruction. */
struct call_frame {
    uint64_t cfa; /* the caller's stack pointer */
    uint64_t return_address;
    uint64_t return_slot; /* where the return address is stored; 0 if it is in a register */
};

/* `registers` are in DWARF's order. False if the stack can't be read. */
bool arch_frame_at_entry(const struct target_memory *memory, const uint64_t *registers, struct call_frame *frame);
/* Where the return address is of a call that was made with this stack pointer. */
uint64_t arch_return_slot(uint64_t stack_pointer);

/* ---- Writing instructions ---- */

/* A few instructions, and the address in the game for which they were made. */
struct machine_code {
    uint64_t address;
    size_t size;
    unsigned char bytes[32];
};

/* A jump that reaches anywhere and changes no register. Its last eight bytes hold `target`. */
struct machine_code arch_far_jump(uint64_t address, uint64_t target);
/* Makes the function at `entry` return at once. `file` holds its code as built. */
struct machine_code arch_return_at_once(const struct target_memory *file, uint64_t entry);
/* Whether arch_retarget() can point a direct call or jump at any address in its own image. */
bool arch_can_retarget(const struct instruction *instruction);
/* Points the call or jump that ends at `end` at `target`. */
struct machine_code arch_retarget(uint64_t end, uint64_t target);

/* These two overwrite an instruction in an object that loads an address, where `field` is the place of its relocation.
 * The first jumps to another such instruction, whose field is `distance` bytes on. The second returns from a function
 * that has a frame pointer, without restoring other registers. */
void arch_replace_load_with_jump(unsigned char *field, int64_t distance);
void arch_replace_load_with_return(unsigned char *field);

/* ---- Redirecting functions ---- */

/* The NOPs that `entry_room_flags` leave before a function and at its entry. To redirect the function, the first become
 * a far jump, and the second a short jump to the far one. */
struct entry_room {
    uint64_t entry;
    uint64_t start, end; /* of the NOPs before the entry */
    uint64_t slot;       /* the word among those that holds the target of a redirection */
    uint64_t far_jump;   /* the instruction among those that jumps through `slot` */
    uint64_t body;       /* the first instruction after the NOPs at the entry */
};

/* False if the function at `entry` has no room. `file` holds its code as built. */
bool arch_find_entry_room(const struct target_memory *file, uint64_t entry, struct entry_room *room);
/* The code that sends every call to `target`. Write the far jump first, since the short one puts it to use. */
struct machine_code arch_room_far_jump(const struct entry_room *room, uint64_t target);
struct machine_code arch_room_short_jump(const struct entry_room *room);
/* Code for the room before the entry that, entered at `far_jump`, calls `callee` and then runs on into the function.
 * Its size is 0 if something lies between the room and the entry. */
struct machine_code arch_room_call(const struct entry_room *room, uint64_t callee);
/* Whether a thread that stands at `address` would go wrong if the short jump were written now. */
bool arch_room_is_in_use(const struct entry_room *room, uint64_t address);

/* ---- Relocations ----
 *
 * In the ABI's notation, S is the symbol's address, A the addend, P the field's own address and B the load bias. */

enum relocation_kind {
    RELOCATION_OTHER,
    RELOCATION_NONE,
    RELOCATION_ADDRESS,          /* S + A, a whole address */
    RELOCATION_REBASED,          /* B + A */
    RELOCATION_DATA_SLOT,        /* S, in the GOT */
    RELOCATION_CALL_SLOT,        /* S, in the GOT, for a PLT entry */
    RELOCATION_NEAR,             /* S + A - P */
    RELOCATION_NEAR_CALL,        /* S + A - P, where a PLT entry may stand for S */
    RELOCATION_THROUGH_GOT,      /* the distance from P to the GOT entry that holds S */
    RELOCATION_TLS_OFFSET,       /* a thread-local's offset from the thread pointer, directly or through the GOT */
    RELOCATION_TLS_BLOCK_OFFSET, /* a thread-local's offset in its image's block */
    RELOCATION_TLS_CALL          /* the argument of a call of __tls_get_addr() */
};

struct relocation_info {
    enum relocation_kind kind;
    unsigned char size; /* of the field */
    bool is_relative;   /* the field counts from P */
    /* A linker may relax the instructions around the field: replace them by quicker ones. It then writes up to this
     * many bytes on either side. */
    unsigned char before, after;
};

/* `type` is the processor's own number, from ELF64_R_TYPE(). */
struct relocation_info arch_relocation(unsigned type);
/* The processor's own number for a kind. Only for NONE, ADDRESS and TLS_BLOCK_OFFSET, with fields of eight bytes. */
unsigned arch_relocation_type(enum relocation_kind kind);
/* The offset from its symbol that a relocation refers to. In code, the addend may also make up for where P is. */
int64_t arch_relocation_offset(const Elf64_Rela *relocation, bool is_in_code);

/* Does a linker's work for a RELOCATION_ADDRESS or a RELOCATION_TLS_OFFSET: puts `value` into the contents of the
 * relocation's section. False, with nothing written, for other kinds and for instructions that it doesn't know. */
bool arch_relocation_apply(const Elf64_Rela *relocation, unsigned char *contents, uint64_t value);
/* Changes a RELOCATION_NEAR_CALL or RELOCATION_THROUGH_GOT whose symbol has been defined as an arch_far_jump(), so that
 * the jump serves as its PLT entry and GOT entry. */
void arch_relocation_use_far_jump(Elf64_Rela *relocation);

/* The same stretch of code or data in an object and in the image that was linked from it. */
struct linked_range {
    const unsigned char *object, *image;
    uint64_t address; /* in the game */
    bool is_code;
};

/* A relocation read backwards, from what the linker made of it. */
struct linked_field {
    uint64_t value; /* the address that the field stands for */
    bool is_slot;   /* `value` is the address of a GOT entry, and the field stands for what that holds */
};

/* Reads a field that is narrower than an address, `at` bytes into the range. */
struct linked_field arch_relocation_read(unsigned type, const struct linked_range *range, uint64_t at);
/* How many bytes before and after a field a comparison of an object with its image must pass over, because linkers
 * usually relax them. `is_thread_local` says that the relocation is part of an access to a thread-local. */
void arch_relocation_relaxed_bytes(unsigned type, bool is_thread_local, size_t *before, size_t *after);
