# The peer's drivers. They are a project of their own, which tests/bench/run builds, so that gait needs no C++.
cmake_minimum_required(VERSION 3.21)
project(gait_peer CXX)

# Jolt's headers have to be compiled as its library was, and its package picks the definitions by this name.
set(CMAKE_BUILD_TYPE Distribution)
set(CMAKE_CXX_FLAGS_DISTRIBUTION "-O3 -fno-rtti -ffp-contract=off")

find_package(Jolt REQUIRED CONFIG)

foreach(name crowd casts)
  add_executable(jolt_${name} ${name}.cpp)
  target_compile_features(jolt_${name} PRIVATE cxx_std_17)
  target_link_libraries(jolt_${name} PRIVATE Jolt::Jolt)
endforeach()
