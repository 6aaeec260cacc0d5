/* The first parameter of faulty_plugin.c. */
#pragma once

enum fault {
    FAULT_NONE,
    FAULT_FAMILY_HANGS,
    FAULT_SLOW,
    FAULT_FAMILY_CRASHES,
    FAULT_ERROR,
    FAULT_SEGFAULT,
    FAULT_EXIT,
    FAULT_NAN,
    FAULT_HANG,
    FAULT_FLOOD,
    FAULT_CHATTER,
    FAULT_FORK_RETURNS,
    FAULT_LEAK_MEMORY,
    FAULT_LEAK_FILE,
};
