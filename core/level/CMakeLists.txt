# The level readers, as gait_level (static, on gait_static) and gait_level_shared (libgait-level, on libgait).
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(gait_level_objects OBJECT
  assemble.c gltf_accessor.c gltf_buffer.c gltf_document.c gltf_scene.c level.c obj.c polygon.c reader.c)
target_compile_definitions(gait_level_objects PRIVATE _GNU_SOURCE)
target_include_directories(gait_level_objects PRIVATE .. ../include)
target_link_libraries(gait_level_objects PRIVATE PkgConfig::JANSSON)

add_library(gait_level STATIC $<TARGET_OBJECTS:gait_level_objects>)
target_link_libraries(gait_level PUBLIC gait_static PRIVATE PkgConfig::JANSSON)

# libgait exports only its public API, so this library has its own copy of the few helpers that both use.
add_library(gait_level_shared SHARED $<TARGET_OBJECTS:gait_level_objects>
  ../math/trig.c ../support/array.c ../support/pages.c)
target_include_directories(gait_level_shared PRIVATE ..)
target_link_libraries(gait_level_shared PUBLIC gait PRIVATE PkgConfig::JANSSON m)
set_target_properties(gait_level_shared PROPERTIES OUTPUT_NAME gait-level EXPORT_NAME level)
add_library(gait::level ALIAS gait_level_shared)
if(GAIT_WERROR AND NOT GAIT_SANITIZE)
  target_link_options(gait_level_shared PRIVATE LINKER:--no-undefined)
endif()
