# The level readers, as gait_level (static, on gait_static) and gait_level_shared (libgait-level, on libgait).
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
set(dependencies PkgConfig::JANSSON PkgConfig::DRACO meshoptimizer::meshoptimizer)

add_library(gait_level_objects OBJECT
  assemble.c draco_shim.cpp encoding.c files.c gltf_accessor.c gltf_buffer.c gltf_document.c gltf_draco.c gltf_json.c
  gltf_meshopt.c gltf_scene.c gltf_skin.c level.c obj.c polygon.c reader.c rules.c)
set_target_properties(gait_level_objects PROPERTIES
  CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(gait_level_objects PRIVATE _GNU_SOURCE)
target_include_directories(gait_level_objects PRIVATE .. ../include)
target_link_libraries(gait_level_objects PRIVATE ${dependencies})

add_library(gait_level STATIC $<TARGET_OBJECTS:gait_level_objects>)
target_link_libraries(gait_level PUBLIC gait_static PRIVATE ${dependencies})

# libgait exports only its public API, so this library has its own copy of the few helpers that both use.
add_library(gait_level_shared SHARED $<TARGET_OBJECTS:gait_level_objects>
  ../math/trig.c ../support/array.c ../support/pages.c)
target_include_directories(gait_level_shared PRIVATE ..)
target_link_libraries(gait_level_shared PUBLIC gait PRIVATE ${dependencies} m)
# Hidden visibility does not reach the templates of the C++ library.
target_link_options(gait_level_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gait_level_shared PROPERTIES OUTPUT_NAME gait-level EXPORT_NAME level)
add_library(gait::level ALIAS gait_level_shared)
if(GAIT_WERROR AND NOT GAIT_SANITIZE)
  target_link_options(gait_level_shared PRIVATE LINKER:--no-undefined)
endif()
