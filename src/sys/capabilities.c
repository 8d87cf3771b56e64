#include "sys/capabilities.h"

#include <sys/syscall.h>
#include <unistd.h>

bool capabilities_allow(unsigned int capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    syscall(SYS_capget, &header, sets);
    return sets[CAP_TO_INDEX(capability)].effective & 1U << capability % 32 ||
           sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & 1U << CAP_SYS_ADMIN;
}
