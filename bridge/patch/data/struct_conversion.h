/* The conversions of structs and unions. A struct is converted field by field: each is kept, added or removed. */
#pragma once

#include "patch/data/conversions.h"

/* These fill in a conversion whose two types are structs, or are unions. */
void struct_conversion_describe(struct conversions *conversions, struct conversion *conversion);
void struct_conversion_describe_union(struct conversions *conversions, struct conversion *conversion);
/* For conversions_get_added(): lists only the fields that have defaults. */
void struct_conversion_describe_added(struct conversions *conversions, struct conversion *conversion);

/* For a container that lists its own fields. Appends a kept field, and gives the conversion the flags that follow. */
void struct_conversion_keep_field(struct conversions *conversions, struct conversion *conversion,
                                  struct wire_field field, struct wire_field_list *fields);
/* Makes the conversion that of a struct with these fields, and clears the list. */
void struct_conversion_set_fields(struct conversions *conversions, struct conversion *conversion,
                                  struct wire_field_list *fields);
