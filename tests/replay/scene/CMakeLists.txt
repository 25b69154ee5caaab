# The scene whose hash is pinned. ../same_bits builds this folder alone, as a project that embeds gait's core.
if(NOT TARGET gait_static)
  cmake_minimum_required(VERSION 3.21)
  project(pinned_scene LANGUAGES C)
  add_subdirectory(../../.. gait EXCLUDE_FROM_ALL)
endif()

add_library(fair STATIC fair.c)
target_compile_options(fair PRIVATE -ffp-contract=off)
target_include_directories(fair PUBLIC .)
target_link_libraries(fair PUBLIC gait_static)

add_executable(networked_scene networked.c)
target_compile_options(networked_scene PRIVATE -ffp-contract=off)
target_link_libraries(networked_scene PRIVATE gait_static)

add_executable(pinned_scene main.c)
target_link_libraries(pinned_scene PRIVATE fair)
