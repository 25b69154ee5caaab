# The path planner, as gait_nav (static, on gait_static) and gait_nav_shared (libgait-nav, on libgait).
find_package(Threads REQUIRED)
set(dependencies ${RECAST_LIBRARY} ${DETOUR_LIBRARY} ${CMAKE_THREAD_LIBS_INIT})

add_library(gait_nav_objects OBJECT
  dispatcher.cpp faces.c ladders.cpp links.cpp mesh.cpp nav.cpp planner.cpp scatter.cpp scenery.cpp search.cpp steps.cpp
  tile.cpp watcher.cpp)
set_target_properties(gait_nav_objects PROPERTIES
  CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gait_nav_objects PRIVATE .. ../include)
target_include_directories(gait_nav_objects SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})

add_library(gait_nav STATIC $<TARGET_OBJECTS:gait_nav_objects>)
target_link_libraries(gait_nav PUBLIC gait_static PRIVATE ${dependencies})

# libgait exports only its public API, so this library has its own copy of the few helpers that both use.
add_library(gait_nav_shared SHARED $<TARGET_OBJECTS:gait_nav_objects> ../math/rotation.c ../math/trig.c)
target_include_directories(gait_nav_shared PRIVATE ..)
target_link_libraries(gait_nav_shared PUBLIC gait PRIVATE ${dependencies} m)
target_link_options(gait_nav_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../level/exports.map)
set_target_properties(gait_nav_shared PROPERTIES OUTPUT_NAME gait-nav EXPORT_NAME nav)
add_library(gait::nav ALIAS gait_nav_shared)
if(GAIT_WERROR AND NOT GAIT_SANITIZE)
  target_link_options(gait_nav_shared PRIVATE LINKER:--no-undefined)
endif()
