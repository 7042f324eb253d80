cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(weft 0.1 REQUIRED)

add_executable(uses_runtime uses_runtime.cpp)
target_link_libraries(uses_runtime PRIVATE weft::runtime)
if(TARGET weft::cuda)
  add_executable(uses_cuda uses_cuda.cpp)
  target_link_libraries(uses_cuda PRIVATE weft::cuda)
endif()

# Each installed header compiles alone.
get_target_property(folder weft::runtime INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE "${folder}" "${folder}/*.hpp")
add_library(headers OBJECT)
target_link_libraries(headers PRIVATE weft::runtime $<TARGET_NAME_IF_EXISTS:weft::cuda>)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "alone/${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp")
endforeach()
