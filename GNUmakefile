BUILD ?= build
# Debian's hardening flags. -O3 and optimising across files make a fetch cheaper.
CFLAGS ?= -O3 -g -flto=auto -fstack-protector-strong -Werror=format-security -D_FORTIFY_SOURCE=2
LDFLAGS ?= -Wl,-z,relro,-z,now
prefix ?= /usr/local
pcp_setting = $(shell . $${PCP_DIR}/etc/pcp.env 2>/dev/null && echo $$$(1))
PCP_PMDAS_DIR ?= $(call pcp_setting,PCP_PMDAS_DIR)
PCP_BINADM_DIR ?= $(call pcp_setting,PCP_BINADM_DIR)
PCP_VERSION ?= $(call pcp_setting,PCP_VERSION)
PCP_VERSION := $(PCP_VERSION)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Isrc -I$(BUILD) -isystem $(BUILD)/skeleton
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LIBRARIES := -lpcp_pmda -lpcp -lpapi -lpfm -linih -lm -pthread

# BPF=no builds an agent that counts processes and cgroups with descriptors only. So does a machine that
# lacks clang, bpftool, or a libbpf of at least 1.0, which brought that function.
CLANG ?= clang
BPFTOOL ?= $(shell PATH=$$PATH:/usr/sbin command -v bpftool)
BPF ?= $(shell $(BPFTOOL) version >/dev/null 2>&1 && $(CLANG) -E -include bpf/libbpf.h -x c /dev/null 2>/dev/null | \
	grep -q libbpf_bpf_prog_type_str && echo yes || echo no)
BPF := $(BPF)
# Debian keeps asm/types.h in a folder that clang does not search for this target.
BPF_LANGUAGE = -target bpf -mcpu=v3 -std=gnu11 -Isrc -idirafter /usr/include/$(shell uname -m)-linux-gnu

OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/% %.bpf.c %/programs.c %/none.c,$(wildcard src/*/*.c src/*/*/*.c)))
OBJECTS += $(patsubst %,$(BUILD)/src/%/bpf/$(if $(filter yes,$(BPF)),programs,none).o,backend target)
LIBRARIES += $(if $(filter yes,$(BPF)),-lbpf)

# With LIBDW=no, or on a machine that lacks it, "pcp papi hot" only says so.
LIBDW ?= $(shell $(CC) $(CPPFLAGS) -E -include elfutils/libdwfl.h -x c /dev/null >/dev/null 2>&1 && echo yes || echo no)
LIBDW := $(LIBDW)
CLI_SOURCES := $(filter-out src/cli/hot/elf_$(if $(filter yes,$(LIBDW)),none,libdw)%,$(wildcard src/cli/*.c src/cli/*/*.c src/util/*.c))

.PHONY: all install deb rpm image clean
.DELETE_ON_ERROR:

all: $(addprefix $(BUILD)/,pmdapapi pmda_papi.so pcp-papi derived.conf perfevent.conf pmlogconf pmlogconf.processes pmlogrewrite.conf root)

$(BUILD)/pmdapapi: $(BUILD)/src/main.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcap

# The C++ runtime has the demangler. By that name it needs no C++ compiler.
$(BUILD)/pcp-papi: $(patsubst %.c,$(BUILD)/%.o,$(CLI_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lpcp -ljansson $(if $(filter yes,$(LIBDW)),-ldw -lelf) -l:libstdc++.so.6 -lm -pthread

# It stays loaded: PAPI does not survive dlclose, and the agent's state hangs from it.
$(BUILD)/pmda_papi.so: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c $(BUILD)/pcp-$(PCP_VERSION)
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

$(BUILD)/src/backend/bpf/programs.o: $(BUILD)/skeleton/snapshot.skel.h
$(BUILD)/src/target/bpf/programs.o: $(BUILD)/skeleton/attribution.skel.h

$(BUILD)/skeleton/snapshot.skel.h: $(addprefix src/backend/bpf/,snapshot.bpf.c shared.h)
$(BUILD)/skeleton/attribution.skel.h: $(addprefix src/target/bpf/,attribution.bpf.c intervals.h kernel.h maps.h shared.h tasks.h ways.h)

# The programs take their arguments by place, so some go unused. Linking drops the debug data that is not BTF.
$(BUILD)/skeleton/%.skel.h: src/sys/bpf_counters.h
	@mkdir -p $(@D)
	$(CLANG) $(BPF_LANGUAGE) $(WARNINGS) -Wno-missing-prototypes -Wno-unused-parameter $(filter -Werror,$(CFLAGS)) \
		-O2 -g -fdebug-prefix-map=$(CURDIR)=. -c -o $(@D)/$*.compiled.o $(filter %.c,$^)
	$(BPFTOOL) gen object $(@D)/$*.o $(@D)/$*.compiled.o
	$(BPFTOOL) gen skeleton $(@D)/$*.o name $*_bpf >$@

$(BUILD)/src/pmda/help.o: $(BUILD)/help.inc

$(BUILD)/src/config/cpu_folder.o: $(BUILD)/cpus.inc

$(BUILD)/src/cli/formulas.o: $(BUILD)/formulas.inc

$(BUILD)/formulas.inc: etc/derived.awk etc/derived.in
	@mkdir -p $(@D)
	awk -f $^ >$@

# By their names, as the first file that has a counter decides. The folder tells of a file that is gone.
$(BUILD)/cpus.inc: src/config/cpus.awk $(sort $(wildcard cpus/*.conf)) cpus
	@mkdir -p $(@D)
	awk -f $(filter-out cpus,$^) >$@

$(BUILD)/help.inc: src/pmda/help.awk help
	@mkdir -p $(@D)
	awk -f $^ >$@

$(BUILD)/derived.conf: etc/derived.awk etc/derived.in $(BUILD)/pcp-$(PCP_VERSION)
	awk -v pcp=$(PCP_VERSION) -f $(filter etc/%,$^) >$@

# As there, PCP 7 needs each formula guarded.
$(BUILD)/perfevent.conf: etc/perfevent.in $(BUILD)/pcp-$(PCP_VERSION)
	sed -E '$(if $(filter 5.% 6.%,$(PCP_VERSION)),,s/^(perfevent[^ ]*) = (.*(papi\.[A-Za-z0-9_.]+).*)/\1 = defined(\3) ? (\2) : novalue()/)' $< >$@

# A package's files have the date of its build, so make cannot tell from them that PCP was upgraded.
$(BUILD)/pcp-$(PCP_VERSION):
	@mkdir -p $(@D)
	rm -f $(BUILD)/pcp-[0-9]*
	touch $@

# The operands are named even where they cannot count: PCP's tools report a derived metric that an archive lacks
# one of. Those of the deeper levels would add half to a small sample, so they are in the large group. A group with
# "delta once" is no way out, as pmlogger then never records them when they come on.
$(BUILD)/pmlogconf: OF_PROCESSES = -v
$(BUILD)/pmlogconf $(BUILD)/pmlogconf.processes: $(BUILD)/%: etc/%.in $(BUILD)/derived.conf
	cp $< $@
	grep -o '(papi[^()]*)' $(BUILD)/derived.conf | grep $(OF_PROCESSES) -e papi.perproc -e papi.perthread -e '\.topdown2_' -e '\.stalled_' | \
		tr '(' '\t' | tr -d ')' | sort -u >>$@

$(BUILD)/pmlogrewrite.conf: etc/pmlogrewrite.in
	@mkdir -p $(@D)
	bash $< >$@

# A whole namespace: newhelp and pminfo -n read it, and PCP rebuilds a lost one from its root_* files.
$(BUILD)/root: pmns domain.h
	@mkdir -p $(@D)
	printf 'root {\n    papi\n}\n\n' >$@
	sed "s/PAPI:/$$(awk '{ print $$3 }' domain.h):/" pmns >>$@

# Only copies files. Running Install in that folder then adds the agent, and what is under etc, to PCP.
install: FOLDER = $(DESTDIR)$(PCP_PMDAS_DIR)/hwpapi
install: all
	install -D -t $(FOLDER) $(BUILD)/pmdapapi Install Remove
	install -m 644 -t $(FOLDER) $(BUILD)/pmda_papi.so $(BUILD)/root help pmns domain.h
	rm -rf $(FOLDER)/etc
	install -m 644 -D $(BUILD)/derived.conf $(FOLDER)/etc/derived/hwpapi.conf
	install -m 644 $(BUILD)/perfevent.conf $(FOLDER)/etc/
	install -m 644 -D $(BUILD)/pmlogconf $(FOLDER)/etc/pmlogconf/hwpapi/counters
	install -m 644 -D $(BUILD)/pmlogconf.processes $(FOLDER)/etc/pmlogconf/hwpapi/processes
	install -m 644 -D $(BUILD)/pmlogrewrite.conf $(FOLDER)/etc/pmlogrewrite/hwpapi.conf
	install -D -t $(FOLDER)/etc/slurm etc/slurm/*
	for file in $$(find etc -type f ! -name '*.in' ! -name '*.awk' ! -path 'etc/slurm/*'); do install -m 644 -D $$file $(FOLDER)/$$file || exit; done
	install -m 644 -D -t $(FOLDER)/etc/cpus cpus/*.conf
	install -m 644 -D -t $(DESTDIR)$(prefix)/share/man/man1 docs/pmdapapi.1 docs/pcp-papi.1
	install -D -t $(DESTDIR)$(PCP_BINADM_DIR) $(BUILD)/pcp-papi
	install -d $(DESTDIR)$(prefix)/bin
	ln -sfr $(FOLDER)/pmdapapi $(DESTDIR)$(prefix)/bin/

SOURCE_FILES = $(filter-out build $(BUILD),$(wildcard *))

# From a copy, because dpkg-buildpackage writes beside and above the source.
deb:
	@qa/packages deb
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb/source
	cp -r $(SOURCE_FILES) $(BUILD)/deb/source
	cd $(BUILD)/deb/source && env -u BUILD MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	rm -r $(BUILD)/deb/source
	@ls $(BUILD)/deb/pcp-pmda-hwpapi_*.deb

# Debian's rpm does not know which packages are installed, and RPM_OPTIONS can tell it to go on without.
rpm: VERSION = $(shell sed -n 's/^Version: *//p' rpm/*.spec)
rpm:
	@qa/packages rpm
	rm -rf $(BUILD)/rpm
	mkdir -p $(BUILD)/rpm/SOURCES
	tar czf $(BUILD)/rpm/SOURCES/pmdapapi-$(VERSION).tar.gz --transform 's|^|pmdapapi-$(VERSION)/|' $(SOURCE_FILES)
	env -u BUILD MAKEFLAGS= rpmbuild -ba --define '_topdir $(abspath $(BUILD))/rpm' $(RPM_OPTIONS) rpm/*.spec
	@ls $(BUILD)/rpm/RPMS/*/*.rpm

image:
	@qa/packages image
	kubernetes/build-image $(BUILD)/pmdapapi.tar
	@ls $(BUILD)/pmdapapi.tar

$(BUILD)/hwpapi.pp.bz2: selinux/hwpapi.te
	@mkdir -p $(@D)
	checkmodule -M -m -o $(@D)/hwpapi.mod $<
	semodule_package -m $(@D)/hwpapi.mod -o $(@:.bz2=)
	bzip2 -f $(@:.bz2=)

clean:
	rm -rf $(BUILD)

include qa/qa.mk
-include $(wildcard $(BUILD)/src/*.d $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d $(BUILD)/qa/*/*.d)
