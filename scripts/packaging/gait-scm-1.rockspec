rockspec_format = "3.0"
package = "gait"
version = "scm-1"

-- `luarocks make` builds the checkout that it is run in. To install from a repository, put its address here.
source = { url = "git+file:///path/to/gait" }

description = {
  summary = "Character movement and collision for games",
  license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
external_dependencies = {
  JANSSON = { header = "jansson.h" },
  MESHOPTIMIZER = { header = "meshoptimizer.h" },
  DRACO = { header = "draco/compression/decode.h" },
  RECAST = { header = "recastnavigation/Recast.h" },
  ENET = { header = "enet/enet.h" },
  SODIUM = { header = "sodium.h" },
  XXHASH = { header = "xxhash.h" },
}

build = {
  type = "command",
  build_command = "cmake -S . -B build-rock -DGAIT_SERVER=OFF -DGAIT_TESTS=OFF"
    .. " && cmake --build build-rock --parallel `nproc` --target gait_lua_module",
  install = { lib = { gait = "build-rock/lib/lua/5.4/gait.so" } },
  copy_directories = { "docs" },
}
