// The headers are C++ too, and may be included twice.

#include "plain.h"
#include "with_masks/baked.h"
#include "plain.h"
