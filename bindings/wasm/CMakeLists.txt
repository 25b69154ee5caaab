# gait.wasm: the core's client for a browser. It is a project of its own, since it needs another compiler: see ./build.
cmake_minimum_required(VERSION 3.21)
project(gait_wasm LANGUAGES C)
set(GAIT_THREADS OFF CACHE BOOL "")
add_subdirectory(../.. gait EXCLUDE_FROM_ALL)

add_executable(gait_wasm exports.c)
target_compile_options(gait_wasm PRIVATE -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(gait_wasm PRIVATE gait_static)
set_target_properties(gait_wasm PROPERTIES OUTPUT_NAME gait SUFFIX .wasm)

# These take and give only numbers and pointers, so JavaScript calls them as they are.
set(calls destroy get_state close close_reason close_text restart receive update next_packet move set_yaw
  set_pitch set_buttons jump stop_jump crouch steer drop act get_yaw send error add_shape unacknowledged)
list(TRANSFORM calls PREPEND gait_client_)
list(APPEND calls malloc free gait_close_reason_name gait_mode_name gait_shape_triangles)
list(TRANSFORM calls PREPEND LINKER:--export=)
target_link_options(gait_wasm PRIVATE ${calls} -mexec-model=reactor LINKER:--strip-all,--stack-first,-z,stack-size=1048576)
