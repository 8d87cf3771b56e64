/* The CPUID leaves by which a program in the guest talks to the emulated PMU. */
#pragma once

enum {
    LEAF_SET_PHASE = 0x4c414201, /* ECX is 0 or 1 */
    LEAF_ACCESSES,               /* gives this CPU's RDPMCs in EAX, RDMSRs in EBX and WRMSRs in ECX */
    LEAF_SET_FACTOR,             /* the event ECX counts EDX times its rate, which is a float */
};

/* In place of an event's code: all but those of Intel's architecture, as a hypervisor's filter has it. */
enum {
    CODE_OF_THE_REST = 0xffff
};
