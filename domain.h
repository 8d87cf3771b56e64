#define PAPI 426
