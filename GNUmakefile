BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Isrc -I$(BUILD)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LIBRARIES := -lpcp_pmda -lpcp -lpapi -lpfm -linih -lm

OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/*/*.c))

.PHONY: all clean
.DELETE_ON_ERROR:

all: $(BUILD)/pmdapapi $(BUILD)/pmda_papi.so

$(BUILD)/pmdapapi: $(BUILD)/src/main.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcap

# It stays loaded: PAPI does not survive dlclose, and the agent's state hangs from it.
$(BUILD)/pmda_papi.so: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

$(BUILD)/src/pmda/help.o: $(BUILD)/help.inc

$(BUILD)/help.inc: src/pmda/help.awk help
	@mkdir -p $(@D)
	awk -f $^ >$@

clean:
	rm -rf $(BUILD)

include qa/qa.mk
-include $(wildcard $(BUILD)/src/*.d $(BUILD)/src/*/*.d $(BUILD)/qa/*/*.d)
