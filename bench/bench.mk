# `make bench` runs every suite; `make bench SUITES=raster CASES=wall RUNS=3` runs a part of one, briefly.
SUITES ?= $(filter-out measure run,$(basename $(notdir $(wildcard bench/*.lua))))

# bench/peers/NAME.c becomes the Lua module peers.NAME, with PEER_FLAGS_NAME and PEER_LIBS_NAME.
PEER_FLAGS_cglm = -O3 -march=native

PEER_LIBS_llvmpipe = -lEGL -lOpenGL

PEER_FLAGS_libdeflate = -O3 -march=native
PEER_LIBS_libdeflate = -ldeflate
PEER_LIBS_embree = -lembree3
PEER_LIBS_assimp = -lassimp

# OSPRAY_PREFIX is a conda-forge environment that holds the package ospray.
comma := ,
PEER_FLAGS_ospray = $(if $(OSPRAY_PREFIX),-idirafter $(OSPRAY_PREFIX)/include)
PEER_LIBS_ospray = $(if $(OSPRAY_PREFIX),$(OSPRAY_PREFIX)/lib/libospray.so -Wl$(comma)-rpath=$(OSPRAY_PREFIX)/lib,-lospray)

PEERS := $(patsubst bench/%.c,$(BUILD)/%.so,$(wildcard bench/peers/*.c))

.PHONY: bench bench-build conformance

# A peer whose library is not installed fails to build. Its suite then says how to get it, and runs without it.
$(BUILD)/peers/%.so: bench/peers/%.c
	@mkdir -p $(@D)
	$(SAY) compile $<
	-$(CC) -O2 -g -fPIC -Wall -Wextra $(LUA_CFLAGS) $(PEER_FLAGS_$*) $(LIBFLAG) -o $@ $< $(PEER_LIBS_$*) -lm

bench-build: all $(PEERS)
	$(if $(findstring luajit,$(LUA)),,-$(MAKE) LUA=luajit BUILD=$(BUILD)/luajit all)

# Each suite has a process of its own, so that no peer's threads or memory outlive it.
bench: bench-build
	export BUILD='$(BUILD)' MISSES=$(BUILD)/misses.md; : >$$MISSES; status=0; \
		for suite in $(SUITES); do $(LUA) bench/run.lua $$suite || \
			{ status=1; echo "| The suite $$suite | failed | | | not measured |" >>$$MISSES; }; done; \
		$(LUA) bench/run.lua --misses; exit $$status

# The specs that compare us with other programs.
conformance: all $(BUILD)/peers/llvmpipe.so $(BUILD)/peers/cglm.so
	$(IN_TREE) $(BUSTED) $(or $(SPECS),spec/conformance/*.lua)
