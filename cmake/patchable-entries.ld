/* Before version 13, g++ lists the patchable entries of all of a unit's functions in one section. When the linker drops
 * a duplicate inline function, that list still refers to it, and the link fails. Graft doesn't read the list. */
SECTIONS { /DISCARD/ : { *(__patchable_function_entries) } } INSERT AFTER .text;
