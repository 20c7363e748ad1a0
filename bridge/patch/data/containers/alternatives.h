/* For a container that holds one of several things in a union or in raw bytes, beside a tag that says which: the flag
 * of a std::optional, the index of a std::variant, or the address of the manager of a std::function or a std::any. The
 * runtime sees a struct whose fields overlap, and converts only the field whose tag is the object's. */
#pragma once

#include "patch/data/conversions.h"

/* Appends the member of this name as the tag. Returns false, and appends nothing, if there is no such number. */
bool alternatives_keep_tag(struct conversions *conversions, struct conversion *conversion, const char *name,
                           struct wire_field_list *fields);
/* Appends what lies at `offset` while the tag has the value `tag`. */
void alternatives_add(struct conversions *conversions, struct conversion *conversion, const struct conversion *contents,
                      uint64_t tag, uint64_t offset, struct wire_field_list *fields);
/* Makes the fields those of the conversion, and clears the list. */
void alternatives_finish(struct conversions *conversions, struct conversion *conversion,
                         struct wire_field_list *fields);

/* All of the above for a std::any or a std::function, which holds its object in the member `storage_name`. Returns
 * false if the class is not laid out as expected. */
bool alternatives_describe_managed(struct conversions *conversions, struct conversion *conversion,
                                   const char *storage_name, bool is_any);
