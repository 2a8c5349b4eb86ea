# `make love` packs the module for a LÖVE game to carry: the Lua files, and binaries for x86-64 Linux and Windows.
LOVE = $(BUILD)/love-pack
WINDOWS = $(abspath $(BUILD)/windows-libraries)

.PHONY: love

# The Linux codec takes along its libraries, all but the C runtime, and looks for them beside itself.
love:
	sh .ci/setup luajit libluajit-5.1-dev zip
	$(SAY) build "libraries for Windows"
	packaging/windows-libraries $(WINDOWS)
	$(MAKE) BUILD=$(LOVE)/linux LUA=luajit LDFLAGS='-s -Wl,--disable-new-dtags,-rpath,\$$$$ORIGIN'
	$(MAKE) BUILD=$(LOVE)/windows CC=x86_64-w64-mingw32-gcc-posix LUA_CFLAGS=-I$(WINDOWS)/luajit \
		LUA_LIBS=$(WINDOWS)/luajit/lua51.dll \
		CPPFLAGS="-isystem $(WINDOWS)/include" LDFLAGS="-s -static -L$(WINDOWS)/lib"
	$(SAY) pack $(BUILD)/frustum-love.zip
	rm -rf $(LOVE)/frustum $(BUILD)/frustum-love.zip
	cp -R lua/frustum $(LOVE)
	cp LICENSE $(LOVE)/linux/frustum/*.so $(LOVE)/windows/frustum/*.dll $(LOVE)/frustum
	ldd $(LOVE)/linux/frustum/codec.so | awk '/=>/ && $$1 !~ /^lib(c|m|gcc_s|stdc\+\+)\./ { print $$3 }' | \
		xargs cp --dereference --target-directory=$(LOVE)/frustum
	cd $(LOVE) && zip --quiet --recurse-paths ../frustum-love.zip frustum
