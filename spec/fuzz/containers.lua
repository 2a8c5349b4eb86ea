-- libFuzzer target: glTF and GLB, and our use of yajl, Draco, meshoptimizer, libpng, libjpeg and libwebp.
return require "spec.fuzz.readers" { "gltf", "png" }
