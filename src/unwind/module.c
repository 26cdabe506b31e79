#include "unwind/module.h"

const struct hotline_unwind_module hotline_unwind_module = {PACKAGE_VERSION, hotline_walker_create,
                                                            hotline_walker_destroy};
