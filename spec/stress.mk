# `make stress` runs the specs that need a host of their own. `make fuzz` needs clang and libFuzzer.
HOST_LIBS ?= $(shell pkg-config --libs $(notdir $(LUA)))
HOST_SOURCES = spec/hosts/heap.c spec/hosts/heap.h csrc/bind/compat.h $(BUILD)/flags
LINK_HOST = $(CC) $(CFLAGS) -std=c11 -Icsrc -pthread $(WARNINGS) $(LUA_CFLAGS) $(LDFLAGS) -rdynamic \
	-o $@ $(filter %.c,$^) $(HOST_LIBS)

# `make test stress SANITIZE=address,undefined BUILD=build/asan` builds with sanitizers. Their runtime must be in
# the program, so the specs then run in the host. Those that cap a process or fork cannot.
ifdef SANITIZE
# The check of C++ objects' types needs a runtime that a C host lacks.
override CFLAGS += -O1 -g1 -fsanitize=$(SANITIZE) -fno-sanitize=vptr -fno-omit-frame-pointer -w
export UBSAN_OPTIONS ?= halt_on_error=1:print_stacktrace=1
# The sanitizers guess the size of a loaded library's thread-local block, and crash when they guess wrong.
export ASAN_OPTIONS ?= intercept_tls_get_addr=0
export TSAN_OPTIONS ?= intercept_tls_get_addr=0
# Kernels take minutes to instrument, so only those that will run are, and nothing is forced inline.
NATIVE := $(shell $(CC) -march=native -dM -E -x c /dev/null 2>/dev/null)
BEST_SET := $(if $(filter __AVX512VL__,$(NATIVE)),avx512,$(if $(filter __AVX2__,$(NATIVE)),avx2))
export FRUSTUM_CPU ?= $(or $(BEST_SET),$(firstword $(INSTRUCTION_SETS)))
override CPPFLAGS += -Dalways_inline=
$(foreach set,$(filter-out $(FRUSTUM_CPU),$(INSTRUCTION_SETS)),$(eval EXTRA_FLAGS_$(set) = -fno-sanitize=all -O0 -g0))
SPEC_LUA = $(BUILD)/host
SPEC_FLAGS = --exclude-tags=unsanitized
test: $(BUILD)/host
endif

FUZZ_TARGETS ?= meshes containers scans programs
FUZZ_SECONDS ?= 600
FUZZ_LENGTH ?= -max_total_time=$(FUZZ_SECONDS)

.PHONY: stress fuzz fuzz-targets

$(BUILD)/host: spec/hosts/host.c $(HOST_SOURCES)
	$(LINK_HOST) -ldl

# Each file has a process of its own, as the life cycle counts threads.
stress: SPEC_LUA = $(BUILD)/host
stress: all $(BUILD)/host
	for spec in $(or $(SPECS),spec/stress/*.lua); do $(RUN_SPECS) $$spec || exit; done

$(BUILD)/libfuzzer: spec/hosts/libfuzzer.c $(HOST_SOURCES)
	$(LINK_HOST) -fsanitize=fuzzer

fuzz:
	$(MAKE) fuzz-targets CC=clang BUILD=$(BUILD)/fuzz SANITIZE=address,undefined

ifeq ($(MAKECMDGOALS),fuzz-targets)
$(BUILD)/obj/codec/%.o $(BUILD)/obj/shade/%.o: private CPPFLAGS += -fsanitize=fuzzer-no-link
endif

# Each target's corpus grows from run to run. An input that fails is saved beside it.
fuzz-targets: all $(BUILD)/host $(BUILD)/libfuzzer
	for target in $(FUZZ_TARGETS); do \
		mkdir -p $(BUILD)/$$target && $(IN_TREE) $(BUILD)/host spec/fuzz/seeds.lua $$target $(BUILD)/$$target && \
		$(IN_TREE) FUZZ_TARGET=spec.fuzz.$$target $(BUILD)/libfuzzer $(BUILD)/$$target -max_len=8192 -timeout=60 \
			$(FUZZ_LENGTH) -artifact_prefix=$(BUILD)/$$target- -print_final_stats=1 || exit; \
	done
