# What all of weft's own targets have in common.

# For code that is timed. A short loop that lies across two cache lines takes half as long again, so without this, times
# would depend on where the linker puts it.
set(WEFT_ALIGNED_LOOPS $<$<COMPILE_LANGUAGE:CXX>:-falign-loops=32>)
# Where each side of a benchmark has its own copy of a loop, all must lie alike, up to a whole line's length. GCC would
# leave out those that it guesses to be cold or short, as it does of most that are vectorised inside a runtime's loop.
set(WEFT_ALL_LOOPS_ALIGNED
  $<$<COMPILE_LANGUAGE:CXX>:-falign-loops=64>
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=align-threshold=65536>
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=align-loop-iterations=0>)

# One unit per folder. CMake leaves out the files that have flags of their own.
function(weft_unite target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(home ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${home}" NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    string(REGEX REPLACE "/bench$" "" folder "${folder}")
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON
    UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# Language level, warnings, sanitizers and output folders.
function(weft_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    BUILD_RPATH_USE_ORIGIN ON
    INSTALL_RPATH_USE_LINK_PATH ON)
  if(WEFT_UNITY)
    # Once every folder has added its files.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL weft_unite ${target})")
  endif()

  set(cxx -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -fno-semantic-interposition
          "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND WEFT_UNITY)
    list(APPEND cxx -Wno-subobject-linkage) # It takes each file of a unit for a header.
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND cxx -Wno-restrict) # GCC 12 sees an overlap in "literal" + std::string.
  endif()
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND cxx -ffp-contract=off) # The checks round as the kernels do. Plain x86-64 has no fused multiply-add.
  endif()
  # CMake 3.25.1 ignores CUDA_STANDARD 20.
  set(cuda -std=c++20 --expt-relaxed-constexpr --extended-lambda -Xcompiler=-Wall,-Wextra
           "-Xcompiler=-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
  if(WEFT_WARNINGS_AS_ERRORS)
    list(APPEND cxx -Werror)
    list(APPEND cuda -Werror=all-warnings -Xcompiler=-Werror)
  endif()
  if(WEFT_SANITIZE)
    list(APPEND cxx -fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${WEFT_SANITIZE})
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${cxx}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda}>")
endfunction()

# Installs `target`, which has its installed search path in the build tree too. To leave room for changing the path,
# CMake would pad it with empty entries, and to the loader each of those means the current folder.
function(weft_install_target target)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${target} ${ARGN})
endfunction()

# The installed shared library weft::<name>, with its public headers in include/ beside the caller. Shared, so that a
# program and its plug-ins have one copy of the runtime.
function(weft_add_library name)
  add_library(weft_${name} SHARED ${ARGN})
  add_library(weft::${name} ALIAS weft_${name})
  weft_configure(weft_${name})
  set_target_properties(weft_${name} PROPERTIES
    EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH "$ORIGIN")
  target_include_directories(weft_${name} PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_options(weft_${name} PRIVATE "LINKER:-Bsymbolic-functions")
  weft_install_target(weft_${name} EXPORT weft_${name})
endfunction()

# The static library weft_<name>_internals, all of which goes into weft::<name>. That exports only what weft_export
# names, so weft's other targets take the rest from here. Each gets a copy: state belongs in weft::<name>'s own files.
function(weft_add_internals name)
  add_library(weft_${name}_internals STATIC)
  weft_configure(weft_${name}_internals)
  target_include_directories(weft_${name}_internals PUBLIC include)
  # They call those files, so a program names weft::<name> after them too: --as-needed may have dropped it before.
  target_link_libraries(weft_${name}_internals INTERFACE
    "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_LINKER_FILE:weft_${name}>>")

  set(script "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
  file(GENERATE OUTPUT "${script}" CONTENT "{ global: $<JOIN:$<TARGET_PROPERTY:weft_${name},WEFT_EXPORTS>,; >; local: *; };\n")
  set_property(TARGET weft_${name} APPEND PROPERTY LINK_DEPENDS "${script}")
  target_link_options(weft_${name} PRIVATE "LINKER:--version-script=${script}" "LINKER:--gc-sections")
  target_link_libraries(weft_${name} PRIVATE
    "-Wl,--whole-archive,$<TARGET_FILE:weft_${name}_internals>,--no-whole-archive" weft_${name}_internals)
endfunction()

# Has weft::<name> export these functions of its namespace, with all their overloads and instances.
function(weft_export name)
  foreach(function IN LISTS ARGN)
    string(REPLACE "::" ";" parts "weft::${name}::${function}")
    set(mangled "")
    foreach(part IN LISTS parts)
      string(LENGTH ${part} length)
      string(APPEND mangled ${length}${part})
    endforeach()
    set_property(TARGET weft_${name} APPEND PROPERTY WEFT_EXPORTS "_ZN${mangled}*" "_ZNK${mangled}*")
  endforeach()
endfunction()
