# Everything is built under $(BUILD). The variables set with ?= are yours to override.
LUA ?= lua5.4
LUA_CFLAGS ?= $(shell pkg-config --cflags $(notdir $(LUA)))
CFLAGS ?= -O2 -g
BUILD ?= build
SPEC_LUA = $(LUA)
BUSTED ?= $(SPEC_LUA) $(shell command -v busted)
PREFIX ?= /usr/local
LUA_VERSION ?= $(shell $(LUA) -e 'print(_VERSION:sub(5))')
INSTALL_LUA_DIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
INSTALL_C_DIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)
# Only Windows links a module with Lua itself.
LUA_LIBS ?=
OBJCOPY ?= objcopy

# Each step prints one short line. `make V=1` prints the commands instead, and `make -s` neither.
ifeq ($(V),1)
SAY = @:
else
.SILENT:
SAY = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),@:,@printf '  %-8s %s\n')
endif

# LuaRocks sets CFLAGS on the command line, so what the code relies on has a variable of its own.
REQUIRED_FLAGS = -std=c11 -Icsrc -fPIC -pthread -fvisibility=hidden -ffp-contract=off -fno-math-errno \
	-fno-strict-aliasing -fno-plt
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMPILE = $(CC) $(CFLAGS) $(CPPFLAGS) $(REQUIRED_FLAGS) $(WARNINGS) $(LUA_CFLAGS) -MMD -MP

# Before `make setup` there may be no compiler to ask.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
SUFFIX := $(if $(findstring mingw,$(MACHINE)),dll,so)
# On macOS a module may leave Lua's own symbols to the host only if it says so.
LIBFLAG ?= $(if $(findstring darwin,$(MACHINE)),-bundle -undefined dynamic_lookup,-shared)
# MinGW's GCC spills AVX registers to a stack that it has not aligned for them (GCC bug 54412).
ifeq ($(SUFFIX),dll)
REQUIRED_FLAGS += -Wa,-muse-unaligned-vector-move
endif

# A state that is closing can unload a module and still run finalizers that call it, or that have started threads.
STAY_LOADED := $(if $(findstring linux,$(MACHINE))$(findstring bsd,$(MACHINE)),-z nodelete)

# A *_wide.c file is a kernel: it is compiled once for each instruction set.
INSTRUCTION_SETS := $(if $(filter x86_64% amd64%,$(MACHINE)),sse2 avx2 avx512,neon)
FLAGS_avx2 = -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
FLAGS_avx512 = $(FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl

CODEC_SOURCES := $(wildcard csrc/codec/*.c csrc/bind/codec/*.c)
KERNELS := $(wildcard csrc/*/*_wide.c)
CORE_SOURCES := $(filter-out $(CODEC_SOURCES) $(KERNELS),$(wildcard csrc/*/*.c))
CORE_OBJECTS := $(CORE_SOURCES:csrc/%.c=$(BUILD)/obj/%.o) \
	$(foreach set,$(INSTRUCTION_SETS),$(KERNELS:csrc/%.c=$(BUILD)/obj/%.$(set).o))
# The codec module has its own copy of the few core files that it uses.
CODEC_OBJECTS := $(patsubst csrc/%.c,$(BUILD)/obj/%.o,$(CODEC_SOURCES) csrc/base/pages.c csrc/image/image.c \
	csrc/math/numbers.c)
MODULES := $(BUILD)/frustum/core.$(SUFFIX) $(BUILD)/frustum/codec.$(SUFFIX)

include libraries.mk

# Runs a command with this checkout's module on Lua's path.
IN_TREE = LUA_PATH='lua/?.lua;lua/?/init.lua;;' LUA_CPATH='$(BUILD)/?.so;;'

# With `make setup test`, nothing is built until the packages are there, whatever -j says.
SETUP := $(filter setup,$(MAKECMDGOALS))

# A lone goal uses every processor. Several, as in `make clean all`, may rely on their order.
ifeq ($(MAKELEVEL)$(word 2,$(filter-out setup,$(MAKECMDGOALS))),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

.PHONY: all setup static install rock test demo images reference clean FORCE
.DELETE_ON_ERROR:

all: $(MODULES)

# If a later `sudo luarocks make` made the folder, the user could not build in it.
setup:
	@sh .ci/setup
	@mkdir -p $(BUILD)

# Objects made for one Lua must never end up in the module for another.
$(CORE_OBJECTS) $(CODEC_OBJECTS): $(BUILD)/flags
$(BUILD)/flags: export COMMAND = $(COMPILE)
$(BUILD)/flags: FORCE | $(SETUP)
	@mkdir -p $(@D)
	@echo "$$COMMAND" | cmp -s - $@ || echo "$$COMMAND" >$@

$(BUILD)/frustum/core.$(SUFFIX): $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(SAY) link $@
	$(CC) $(LIBFLAG) $(STAY_LOADED) $(LDFLAGS) -o $@ $^ $(LUA_LIBS) -pthread -lm

$(BUILD)/frustum/codec.$(SUFFIX): $(CODEC_OBJECTS)
	@mkdir -p $(@D)
	$(SAY) link $@
	$(CC) $(LIBFLAG) $(STAY_LOADED) $(LDFLAGS) -o $@ $^ $(LUA_LIBS) $(CODEC_LIBS) -lm

$(BUILD)/obj/%.o: csrc/%.c
	@mkdir -p $(@D)
	$(SAY) compile $<
	$(COMPILE) -c $< -o $@

define KERNEL_RULE
$$(BUILD)/obj/%.$(1).o: csrc/%.c
	@mkdir -p $$(@D)
	$$(SAY) compile "$$< for $(1)"
	$$(COMPILE) $$(FLAGS_$(1)) $$(EXTRA_FLAGS_$(1)) -DWIDE_SET=$(1) -c $$< -o $$@
endef
$(foreach set,$(INSTRUCTION_SETS),$(eval $(call KERNEL_RULE,$(set))))

# Each module is one object, in which only luaopen_* is global, so no name of ours can clash with the host's.
static: $(BUILD)/libfrustum.a
$(BUILD)/core.o: $(CORE_OBJECTS)
$(BUILD)/codec.o: $(CODEC_OBJECTS)
$(BUILD)/core.o $(BUILD)/codec.o:
	$(SAY) merge $@
	$(CC) -r -nostdlib -Wl,--force-group-allocation -o $@ $^
	$(OBJCOPY) --wildcard --keep-global-symbol='luaopen_*' $@

$(BUILD)/libfrustum.a: $(BUILD)/core.o $(BUILD)/codec.o
	$(SAY) archive $@
	$(AR) rcs $@ $^

# `install` replaces a file where `cp` would write into it, under any process that has it loaded.
install: all
	$(SAY) install "$(DESTDIR)$(INSTALL_LUA_DIR)/frustum and $(DESTDIR)$(INSTALL_C_DIR)/frustum"
	install -d "$(DESTDIR)$(INSTALL_C_DIR)/frustum"
	install -m 755 $(MODULES) "$(DESTDIR)$(INSTALL_C_DIR)/frustum"
	for folder in $$(cd lua && find frustum -type d); do \
		install -d "$(DESTDIR)$(INSTALL_LUA_DIR)/$$folder" && \
		install -m 644 lua/$$folder/*.lua "$(DESTDIR)$(INSTALL_LUA_DIR)/$$folder" || exit; \
	done

# Packs the last commit as a source rock. `luarocks pack` would need an absolute URL in the rockspec.
ROCK := $(basename $(notdir $(wildcard rockspec/*.rockspec)))
RELEASE := $(ROCK:%-1=%)
rock:
	@mkdir -p $(BUILD)
	$(SAY) pack $(BUILD)/$(ROCK).src.rock
	git archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).tar.gz HEAD
	rm -f $(BUILD)/$(ROCK).src.rock
	zip --quiet --junk-paths $(BUILD)/$(ROCK).src.rock rockspec/$(ROCK).rockspec $(BUILD)/$(RELEASE).tar.gz

RUN_SPECS = $(IN_TREE) LUA='$(SPEC_LUA)' $(BUSTED) $(SPEC_FLAGS)
test: all
	$(RUN_SPECS) $(SPECS)

# MODEL reaches the script through the environment, so its path may hold any character.
EXAMPLE = lake
demo: all
	@mkdir -p out
	$(SAY) run examples/$(EXAMPLE).lua
	$(IN_TREE) $(LUA) examples/$(EXAMPLE).lua $${MODEL:+"$$MODEL"}

# The manual's pictures NAME.png and NAME-PART.png come from examples/NAME.lua.
PICTURES ?= $(sort $(shell sed -n 's|.*(images/\(.*\)\.png).*|\1|p' docs/*.md))
images: all
	@mkdir -p out
	for name in $$(printf '%s\n' $(PICTURES) | sed 's/-.*//' | sort -u); do \
		$(IN_TREE) WIDTH=800 $(LUA) examples/$$name.lua || exit; \
	done
	cp $(PICTURES:%=out/%.png) docs/images

reference:
	$(LUA) .ci/reference.lua >docs/reference.md

clean:
	rm -rf $(BUILD) out

include bench/bench.mk packaging/love.mk spec/stress.mk .ci/lint.mk

-include $(CORE_OBJECTS:.o=.d) $(CODEC_OBJECTS:.o=.d)
