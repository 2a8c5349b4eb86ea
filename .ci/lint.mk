# `make lint` checks every file, or those in FILES. A C file that has passed is skipped until it changes.
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
LINTED := $(if $(filter lint% format,$(MAKECMDGOALS)),$(wildcard $(FILES)))
LINTED_C := $(filter %.c %.cc %.h,$(LINTED))
LINTED_LUA := $(filter %.lua,$(LINTED))

# Benchmark peers need their own packages' headers, so they get only their format checked.
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter-out bench/%,$(filter %.c,$(LINTED))))
TIDY_SET := $(firstword $(filter avx2 neon,$(INSTRUCTION_SETS)))
TIDY_FLAGS = $(REQUIRED_FLAGS) $(WARNINGS) $(patsubst -I%,-isystem %,$(LUA_CFLAGS)) \
	$(if $(filter %_wide.c,$<),$(FLAGS_$(TIDY_SET)) -DWIDE_SET=$(TIDY_SET))

# Debian has neither stylua nor lua-language-server.
TOOLS ?= $(BUILD)/tools

.PHONY: lint lint-c lint-lua lint-types format

lint: lint-c lint-lua lint-types

lint-c: $(TIDY_STAMPS)
	$(if $(LINTED_C),@clang-format --dry-run --Werror $(LINTED_C))

$(BUILD)/lint/%.ok: %.c .clang-tidy | $(SETUP)
	@mkdir -p $(@D)
	@$(CC) $(TIDY_FLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics
	@touch $@

lint-lua: | $(TOOLS)/bin/stylua
	$(if $(LINTED_LUA),@luacheck --quiet --no-color $(LINTED_LUA))
	$(if $(LINTED_LUA),@$(TOOLS)/bin/stylua --check $(LINTED_LUA))

# Types cross files, so this checks all of lua/ or nothing.
lint-types: | $(TOOLS)/bin/stylua
	$(if $(filter lua/%,$(LINTED_LUA)),@$(TOOLS)/bin/lua-language-server --check=lua --checklevel=Warning \
		--configpath=$(CURDIR)/.luarc.json --logpath=$(abspath $(BUILD))/lint/types)

format: | $(TOOLS)/bin/stylua
	$(if $(LINTED_C),@clang-format -i $(LINTED_C))
	$(if $(LINTED_LUA),@$(TOOLS)/bin/stylua $(LINTED_LUA))

$(TOOLS)/bin/stylua:
	micromamba create --yes --prefix $(abspath $(TOOLS)) -c conda-forge stylua=2.5 lua-language-server=3.17

-include $(TIDY_STAMPS:.ok=.d)
