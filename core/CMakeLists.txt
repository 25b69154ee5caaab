# libgait, as gait_static and the shared gait.
option(GAIT_THREADS "Use threads. Without them the core needs no signals or mmap either, as for WebAssembly" ON)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.c math/*.c collision/*.c tuning/*.c solver/*.c movement/*.c
  movement/modes/*.c crowd/*.c props/*.c world/*.c tick/*.c store/*.c net/*.c)
list(FILTER sources EXCLUDE REGEX "(_avx2|_neon|/thread_pool|/thread_pool_serial)\\.c$")
if(GAIT_THREADS)
  find_package(Threads REQUIRED)
  list(APPEND sources support/thread_pool.c)
else()
  list(APPEND sources support/thread_pool_serial.c)
  add_compile_definitions(GAIT_NO_THREADS)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND sources collision/kernels_avx2.c support/checksum_avx2.c)
  set_source_files_properties(support/checksum_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(collision/kernels_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND sources collision/kernels_neon.c)
endif()

add_library(gait_objects OBJECT ${sources})
# Only xxHash's header is copied, because its folder also holds the host's C library, which a cross build must not see.
configure_file(${XXHASH_INCLUDE_DIR}/xxhash.h xxhash/xxhash.h COPYONLY)
target_include_directories(gait_objects PRIVATE . include)
target_include_directories(gait_objects SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/xxhash)
target_compile_definitions(gait_objects PRIVATE _POSIX_C_SOURCE=200809L GAIT_VERSION="${PROJECT_VERSION}")
target_compile_options(gait_objects PRIVATE -Wno-psabi)

# The tick is many small functions in many files, and is much faster when they are optimised as one. Doing that here,
# into one ordinary object, spares whoever links libgait from it.
set(objects $<TARGET_OBJECTS:gait_objects>)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE MATCHES "^Rel" AND NOT GAIT_SANITIZE)
  target_compile_options(gait_objects PRIVATE -flto -fno-tree-vectorize)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # To load two doubles at once that were just stored one by one stalls the processor, so structs are copied by words.
    target_compile_options(gait_objects PRIVATE -mtune-ctrl=^sse_unaligned_load_optimal,^sse_unaligned_store_optimal)
    set_property(SOURCE collision/kernels_avx2.c support/checksum.c support/checksum_avx2.c APPEND PROPERTY
      COMPILE_OPTIONS -mtune-ctrl=sse_unaligned_load_optimal,sse_unaligned_store_optimal)
    # gcc would copy and clear structs with `rep movs` and `rep stos`, which are slower than a direct call of libc.
    target_compile_options(gait_objects PRIVATE -mstringop-strategy=libcall -fno-plt)
  endif()
  set(whole ${CMAKE_CURRENT_BINARY_DIR}/gait${CMAKE_C_OUTPUT_EXTENSION})
  add_custom_command(OUTPUT ${whole} DEPENDS gait_objects ${objects} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_C_COMPILER} -r -flto -flto-partition=one -flinker-output=nolto-rel -fPIC -ffp-contract=off -Wno-psabi
            ${objects} -o ${whole}
    COMMENT "Optimising libgait as a whole")
  add_custom_target(gait_whole DEPENDS ${whole})
  set(objects ${whole})
endif()

add_library(gait_static STATIC ${objects})
add_library(gait SHARED ${objects})
foreach(library gait gait_static)
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE m ${CMAKE_THREAD_LIBS_INIT})
  if(TARGET gait_whole)
    add_dependencies(${library} gait_whole)
  endif()
endforeach()
add_library(gait::gait ALIAS gait)
