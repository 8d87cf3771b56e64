# Tests, linters and the demo. Included by GNUmakefile.

LAB ?= $(BUILD)/lab
X86LAB ?= $(BUILD)/x86lab
KUBELAB ?= $(BUILD)/kubelab
PLATFORMS ?= $(BUILD)/platforms
PERF_TABLES ?= $(BUILD)/perf-tables
NEW_PERF ?= $(BUILD)/new-perf/bin/perf
LIBPAPI ?= $(BUILD)/libpapi
PROMETHEUS ?= $(BUILD)/prometheus/prometheus
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
UNIT_TESTS := $(patsubst qa/unit/%.c,$(BUILD)/%,$(wildcard qa/unit/test_*.c))
FUZZERS := $(patsubst qa/fuzz/%.c,$(BUILD)/fuzz_%,$(wildcard qa/fuzz/*.c))
C_FILES = $(wildcard src/*.c src/*/*.[ch] src/*/*/*.[ch] qa/*/*.[ch] docs/*.c)
SHELL_FILES = Install Remove .ci/run etc/pmlogrewrite.in etc/completion.bash $(wildcard etc/slurm/*) $(wildcard debian/p*) $(shell find qa kubernetes -type f -perm -u+x -o -name '*.sh' -o -name '*.ba[st][hs]')
JOBS = -j$(shell nproc) --no-print-directory

APT = $(shell command -v apt-get)
X86 = $(and $(APT),$(filter x86_64,$(shell uname -m)))
CONDA = $(and $(X86),$(shell command -v micromamba))
PLACES = $(foreach name,BUILD LAB X86LAB KUBELAB LIBPAPI PROMETHEUS PERF_TABLES NEW_PERF PLATFORMS,$(name)=$(abspath $($(name))))

.PHONY: demo check check-all check-papi72 check-hardware check-platforms lint lint-x86lab bench soak tools unit-tests fuzzers
.PHONY: test-programs fuzz-programs lab-programs

demo:
	@qa/packages demo
	@$(MAKE) -s $(JOBS) all
	@BUILD=$(abspath $(BUILD)) qa/demo

# $(call for,SUITES,TEXT) is the text if one of those suites is to run.
for = $(if $(filter $(1),$(SUITES)),$(2))

check: SUITES = unit e2e
check-all: SUITES = unit e2e descriptors install crowded fuzz soak package manifests sanitized cpus lab x86lab
check check-all:
	@qa/packages check
	@$(call for,fuzz,qa/packages fuzz)
	@$(call for,package,qa/packages package)
	@$(call for,lab x86lab,qa/packages labs)
	@$(MAKE) -s $(JOBS) test-programs $(call for,fuzz,fuzz-programs) $(if $(APT),$(call for,lab,lab-programs)) \
		$(if $(APT),$(call for,cpus,$(PERF_TABLES)/x86/mapfile.csv)) $(if $(X86),$(call for,x86lab,$(X86LAB)/qemu $(if $(CONDA),$(NEW_PERF)))) \
		$(if $(CONDA),$(call for,manifests,$(KUBELAB)/kubeconfig))
	@$(PLACES) qa/run $(SUITES)

# The host's tests against conda-forge's PAPI 7.2. It needs micromamba.
check-papi72: PAPI = $(abspath $(BUILD))/papi72/conda
check-papi72:
	@qa/packages check
	test -e $(PAPI)/lib/libpapi.so || micromamba create -qy -p $(PAPI) --override-channels -c conda-forge papi=7.2
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/papi72 CPPFLAGS='-isystem $(PAPI)/include' \
		LDFLAGS='-L$(PAPI)/lib -Wl,-rpath,$(PAPI)/lib' all tools $(BUILD)/papi72/pmdapapi_fake $(PROMETHEUS) PROMETHEUS=$(PROMETHEUS)
	@PATH=$(PAPI)/bin:$$PATH BUILD=$(abspath $(BUILD))/papi72 LIBPAPI=none PROMETHEUS=$(abspath $(PROMETHEUS)) qa/run e2e

check-hardware:
	@qa/packages hardware
	@$(MAKE) -s $(JOBS) all $(addprefix $(BUILD)/,known_loop workload growth jobs)
	@BUILD=$(abspath $(BUILD)) qa/hardware

check-platforms:
	@qa/packages platforms
	@qa/packages labs
	@$(if $(X86),$(MAKE) -s $(JOBS) $(X86LAB)/qemu $(if $(CONDA),$(KUBELAB)/kubeconfig $(BUILD)/workload_static))
	@$(PLACES) qa/run manifests platforms

bench:
	@qa/packages check
	@$(if $(if $(PARTS),$(filter engines,$(PARTS)),all),qa/packages labs && $(MAKE) -s $(JOBS) lab-programs)
	@$(if $(and $(X86),$(if $(PARTS),$(filter pmu,$(PARTS)),all)),qa/packages labs && $(MAKE) -s $(JOBS) $(X86LAB)/qemu)
	@$(MAKE) -s $(JOBS) all tools $(BUILD)/pmdapapi_fake
	@$(PLACES) qa/bench/run $(PARTS)

soak:
	@qa/packages demo
	@$(MAKE) -s $(JOBS) all tools
	@# In a long run, malloc's cache of free blocks comes to pin a megabyte of pages, which would hide a small leak.
	@GLIBC_TUNABLES=glibc.malloc.tcache_count=0 SLACK_KB=512 BUILD=$(abspath $(BUILD)) qa/soak $(REQUESTS)
	@BUILD=$(abspath $(BUILD)) qa/scale

lint:
	@qa/packages lint
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/strict BPF=yes LIBDW=yes CFLAGS='$(CFLAGS) -Werror' all tools \
		$(patsubst %.c,$(BUILD)/strict/%.o,$(wildcard qa/unit/*.c qa/fuzz/*.c) qa/tools/fake_kernel.c $(wildcard src/*/bpf/none.c) src/cli/hot/elf_none.c)
	qa/layers $(BUILD)/strict
	clang-format --dry-run -Werror $(C_FILES)
	printf '%s\n' $(filter-out qa/x86lab/% %.bpf.c,$(filter %.c,$(C_FILES))) | \
		xargs -P$(shell nproc) -I{} clang-tidy --quiet {} -- $(LANGUAGE) -I$(BUILD)/strict -isystem $(BUILD)/strict/skeleton
	@# The programs take their arguments by place, and make pointers of the numbers that the kernel gives them.
	clang-tidy --quiet --checks=-misc-unused-parameters,-performance-no-int-to-ptr src/*/bpf/*.bpf.c -- $(BPF_LANGUAGE)
	printf '%s\n' $(SHELL_FILES) | xargs -P$(shell nproc) -n10 shellcheck -x

# It needs QEMU's headers, which are not ours to check.
lint-x86lab:
	@qa/packages lint
	@qa/packages labs
	@$(MAKE) -s --no-print-directory $(X86LAB)/qemu
	clang-tidy --quiet --config-file=.clang-tidy --header-filter= --checks=-bugprone-reserved-identifier \
		-p $(X86LAB)/source/build $(X86LAB)/source/target/i386/lab_pmu.c

test-programs: all tools $(BUILD)/pmdapapi_fake $(if $(APT),$(LIBPAPI)/libpapi.so $(PROMETHEUS))
	@$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' all tools $(BUILD)/sanitized/pmdapapi_fake unit-tests

fuzz-programs:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' fuzzers

lab-programs: export LAB := $(abspath $(LAB))
lab-programs: $(LAB)/initrd.cpio
	@$(MAKE) BUILD=$(LAB)/programs CC=qa/lab/cc all tools
	@$(MAKE) BUILD=$(LAB)/programs/sanitized CC=qa/lab/cc CFLAGS='$(SANITIZE)' --assume-old=$(LAB)/programs/sanitized/pcp-papi all tools

$(LAB)/initrd.cpio: qa/lab/build qa/lab/init
	qa/lab/build

$(X86LAB)/qemu: qa/x86lab/build qa/x86lab/init qa/x86lab/pmu.c qa/x86lab/leaves.h
	X86LAB=$(abspath $(X86LAB)) qa/x86lab/build

$(KUBELAB)/kubeconfig: qa/kubelab/build
	qa/kubelab/build $(abspath $(KUBELAB))

$(LIBPAPI)/libpapi.so: qa/libpapi
	qa/libpapi $(abspath $(LIBPAPI))

$(PERF_TABLES)/x86/mapfile.csv: qa/perf-tables
	qa/perf-tables $(abspath $(PERF_TABLES))

# Debian 12's perf is too old to list its tables.
$(NEW_PERF):
	micromamba create -qy -p $(abspath $(@D)/..) --override-channels -c conda-forge linux-perf=6.3

$(PROMETHEUS): qa/prometheus
	qa/prometheus $(abspath $(@D))

tools: $(addprefix $(BUILD)/,workload jobs growth spellings fetch_loop pry chains fake_papi.so fake_sensor.so sabotage.so \
	reads_alone.so slow_nss.so unseen_ends.so made_up_node crowd collide hammer connection known_loop lab_pmu workload_no_pie calls calls_with_pointers)
unit-tests: $(UNIT_TESTS)
fuzzers: $(FUZZERS)

# Tools are never sanitized: their own page faults and instructions are what the tests count.
TOOL = mkdir -p $(@D) && $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) -O2 $(filter -Werror,$(CFLAGS)) $(LDFLAGS) -o $@ $<

$(BUILD)/%.so: qa/tools/%.c
	$(TOOL) -shared -fPIC

$(BUILD)/%: qa/tools/%.c $(addprefix qa/tools/,archive_file.h client.h work.h)
	$(TOOL) -Wl,--as-needed -lpfm -lpcp -lm

$(BUILD)/workload_no_pie: qa/tools/workload.c qa/tools/work.h
	$(TOOL) -fno-pie -no-pie

$(BUILD)/workload_static: qa/tools/workload.c qa/tools/work.h
	$(TOOL) -static

$(BUILD)/calls: qa/tools/calls.c
	$(TOOL) -fomit-frame-pointer

$(BUILD)/calls_with_pointers: qa/tools/calls.c
	$(TOOL) -fno-omit-frame-pointer

WITHOUT_BPF := $(filter-out %/programs.o %/none.o,$(OBJECTS)) $(BUILD)/src/backend/bpf/none.o $(BUILD)/src/target/bpf/none.o
WITH_FAKE_KERNEL := $(filter-out %/perf_syscall.o,$(WITHOUT_BPF)) $(BUILD)/qa/tools/fake_kernel.o

$(BUILD)/pmdapapi_fake: $(BUILD)/src/main.o $(WITH_FAKE_KERNEL)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcap

OF_TABLES := $(patsubst %,$(BUILD)/src/cli/metrics/%.o,entries expr library listing)
$(BUILD)/fuzz_metric $(BUILD)/fuzz_table $(BUILD)/test_metrics: $(OF_TABLES)
$(BUILD)/fuzz_metric $(BUILD)/fuzz_table $(BUILD)/test_metrics: LIBRARIES += -ljansson

$(FUZZERS): $(BUILD)/fuzz_%: $(BUILD)/qa/fuzz/%.o $(OBJECTS)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/qa/unit/%.o $(BUILD)/qa/unit/fake_clock.o $(filter-out %/clock.o,$(WITH_FAKE_KERNEL))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/test_command: $(patsubst %,$(BUILD)/src/cli/%.o,answers archives bound changes connect crash events formulas history json measured metrics/expr options output pod_names repeats replay report result source state store target waiting)
$(BUILD)/test_command: LIBRARIES += -ljansson
$(BUILD)/test_hot: $(patsubst %,$(BUILD)/src/cli/%.o,proc $(addprefix hot/,elf_none jit lines objects perf_map places print_folded process profile))
$(BUILD)/test_hot: LIBRARIES += -l:libstdc++.so.6
$(BUILD)/test_jobs: $(patsubst %,$(BUILD)/src/cli/%.o,answers archives connect crash events formulas history job/gaps job/series metrics/expr output replay report result source state store tally waiting)
$(BUILD)/test_tally: $(patsubst %,$(BUILD)/src/cli/%.o,report tally)
