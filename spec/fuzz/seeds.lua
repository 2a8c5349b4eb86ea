-- Writes the first inputs of a libFuzzer target: seeds.lua TARGET FOLDER
local F = require "frustum"
local process = require "spec.support.process"

local folder, count = arg[2], 0

local function add(bytes)
  count = count + 1
  local file = assert(io.open(folder .. "/seed" .. count, "wb"))
  file:write(bytes)
  file:close()
end

-- The small files of Debian's assimp-testmodels. An OBJ is followed by its MTL, which it then stands for.
local function add_test_models(extensions)
  local search = "find /usr/share/assimp/models -size -16k -regextype egrep -iregex '.*\\.(%s)'"
  for path in process.shell(search:format(extensions)):gmatch("[^\n]+") do
    local library = path:gsub("%.obj$", ".mtl")
    add(
      (
        process.shell(
          ("cat %s; cat %s 2>&-"):format(
            process.quote(path),
            process.quote(library ~= path and library or "")
          )
        )
      )
    )
  end
end

local SEEDS = {}

function SEEDS.meshes()
  add_test_models "obj|stl|ply"
end

function SEEDS.containers()
  add_test_models "gltf|glb|png|jpg"
  add(require "spec.support.gltf"():glb())
  for _, name in ipairs { "rigged", "draco", "meshopt", "webp" } do
    add(require("spec.support.gltf_samples")[name]():glb())
  end
end

function SEEDS.scans()
  for _, seed in ipairs(require "spec.fuzz.scan_seeds") do
    add(seed)
  end
end

function SEEDS.programs()
  local backend, sl = require "frustum.shader.backend", F.sl
  function backend.new(compile)
    add(F.array("i16", (compile({}, {}))):bytes())
    return {}
  end
  function backend.add_bare_variant() end
  for _, fragment in ipairs {
    function(v)
      return v.color * v.depth
    end,
    function(v, u)
      return sl.sample(u.a, v.uv) + sl.sample(u.b, v.pixel) * sl.sample_compare(u.b, v.uv, v.depth)
    end,
    function(v, u)
      sl.discard_if(sl.lt(v.height, 0.5))
      sl.transmit { v.height, 0.5, 0 }
      return sl.pow(sl.max(sl.dot(sl.normalize(v.normal), u.light), 0), v.uv.x) * sl.sin(v.position - v.eye)
    end,
    function(v, u)
      return sl.vec3(sl.loop(5, { 0 }, function(i, x)
        return { x + sl.sample(u.a, v.uv * i).r }, sl.lt(v.depth, i)
      end))
    end,
    function(v, u)
      local scanned = sl.sample(u.e, sl.normalize(v.position)) + sl.sample_lod(u.c, v.uv, v.depth).r
      return sl.select(v.front, scanned, sl.size(u.e))
    end,
  } do
    F.shader {
      uniforms = {
        a = "texture",
        b = "texture",
        c = "texture",
        d = "texture",
        e = "volume",
        light = F.vec3(0, 1, 0),
      },
      fragment = fragment,
      vertex = function(v)
        return { position = count > 1 and v.position + v.normal or nil, height = sl.floor(v.uv.y) }
      end,
    }
  end
end

SEEDS[arg[1]]()
