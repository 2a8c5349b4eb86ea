# The libraries of the codec module.
CODEC_LIBS ?= -lpng -ljpeg -lisal -lz
MODEL_LIBS ?= -lyajl $(if $(findstring darwin,$(MACHINE)),-liconv)

# Each of these is used if a program can be built with it. `make WITHOUT="DRACO WEBP"` leaves some out.
OPTIONAL = DRACO MESHOPT WEBP
DRACO_PROBE = c++ draco/core/draco_version.h
DRACO_LIBS ?= -ldraco $(if $(findstring darwin,$(MACHINE))$(findstring bsd,$(MACHINE)),-lc++,-lstdc++)
MESHOPT_PROBE = c meshoptimizer.h
MESHOPT_LIBS ?= -lmeshoptimizer
WEBP_PROBE = c webp/decode.h
WEBP_LIBS ?= -lwebp

probe = $(shell folder=$$(mktemp -d) && echo 'int main(void) { return 0; }' | \
	$(CC) $(CPPFLAGS) -x $(word 1,$($(1)_PROBE)) -include $(word 2,$($(1)_PROBE)) - -x none -o "$$folder/probe" \
	$(LDFLAGS) $($(1)_LIBS) 2>/dev/null && echo $(1); rm -r "$$folder")
# Probed once, and not before a recipe asks, as `make setup` may have to install them first.
FOUND = $(eval FOUND := $(foreach name,$(filter-out $(WITHOUT),$(OPTIONAL)),$(call probe,$(name))))$(FOUND)

REQUIRED_FLAGS += $(addprefix -DWITHOUT_,$(filter-out $(FOUND),$(OPTIONAL)))
override CODEC_LIBS += $(MODEL_LIBS) $(foreach name,$(FOUND),$($(name)_LIBS))

# Without Draco its one file is plain C, so that no C++ compiler is needed.
CODEC_OBJECTS += $(BUILD)/obj/codec/draco.o
COMPILE_CXX = $(filter-out -std=c11 -W%-prototypes,$(COMPILE)) -std=c++17 -fvisibility-inlines-hidden -x c++
$(BUILD)/obj/%.o: csrc/%.cc
	@mkdir -p $(@D)
	$(SAY) compile $<
	$(if $(filter DRACO,$(FOUND)),$(COMPILE_CXX),$(COMPILE) -x c) -c $< -o $@

# `make -s libs` prints what a host must link with beside libfrustum.a.
.DEFAULT_GOAL = all
.PHONY: libs
libs:
	@echo $(CODEC_LIBS) -lm -pthread
