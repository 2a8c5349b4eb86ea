rockspec_format = "3.0"
package = "frustum"
version = "0.2.0-1"

-- `make rock` packs this archive into the source rock; `luarocks make` builds the checkout instead.
source = { url = "file://frustum-0.2.0.tar.gz", dir = "frustum-0.2.0" }

description = {
  summary = "From matrices to pixels: frustums, oblique projection, culling, a rasterizer and a volume ray marcher",
  detailed = [[
    A graphics math module in C. It supplies matrices, projections, frustum planes, clip tests, culling,
    a software rasterizer and a volume ray marcher as userdata, which Lua composes into pipelines.
    It moves and culls a game's objects in bulk, draws glTF models and medical scans without a GPU,
    and runs the same pipelines on a GPU through LÖVE.
  ]],
  license = "MIT",
  labels = { "graphics", "math" },
}

-- 5.1 stands for LuaJIT too.
dependencies = { "lua >= 5.1, ~= 5.2, ~= 5.3, < 5.6" }

-- Draco, meshoptimizer and libwebp are used if the compiler finds them.
external_dependencies = {
  PNG = { header = "png.h", library = "png" },
  JPEG = { header = "jpeglib.h", library = "jpeg" },
  ZLIB = { header = "zlib.h", library = "z" },
  ISAL = { header = "isa-l/igzip_lib.h", library = "isal" },
  YAJL = { header = "yajl/yajl_parse.h", library = "yajl" },
}

build = {
  type = "make",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    LIBFLAG = "$(LIBFLAG)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    CPPFLAGS = "-I$(PNG_INCDIR) -I$(JPEG_INCDIR) -I$(ZLIB_INCDIR) -I$(ISAL_INCDIR) -I$(YAJL_INCDIR)",
    LDFLAGS = "-L$(PNG_LIBDIR) -L$(JPEG_LIBDIR) -L$(ZLIB_LIBDIR) -L$(ISAL_LIBDIR) -L$(YAJL_LIBDIR)",
    INSTALL_LUA_DIR = "$(LUADIR)",
    INSTALL_C_DIR = "$(LIBDIR)",
  },
  platforms = { mingw32 = { variables = { LUA_LIBS = "$(LUA_LIBDIR)/$(LUALIB)" } } },
  copy_directories = { "docs", "examples" },
}

test = { type = "command", command = "make test" }
