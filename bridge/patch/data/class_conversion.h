/* What C++ adds to the conversion of a struct: base classes, vptrs, and members that need a constructor or a
 * destructor. A class for which that can't be done is marked WIRE_UNCONVERTIBLE. */
#pragma once

#include "patch/data/conversions.h"
#include "patch/data/flat_members.h"

/* Gives a field its hints, and the function that constructs or destroys it. `field->helper` gets the function's
 * helper_key(), which becomes an address once the generation is loaded. */
void class_conversion_check_member(struct conversions *conversions, struct conversion *conversion,
                                   const struct flat_member *part, struct wire_field *field);
/* Call it once the fields are set. `flattens_bases` is that of the class's struct matching. */
void class_conversion_check(struct conversions *conversions, struct conversion *conversion, bool flattens_bases);
/* Fills in the conversion of a pointer to a member, such as `int enemy::*`. */
void class_conversion_describe_member_pointer(struct conversions *conversions, struct conversion *conversion);
