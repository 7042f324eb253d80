# Finds the headers of Highway, which the CPU's vector kernels are written with, and sets WEFT_HIGHWAY_INCLUDE_DIR.

find_path(WEFT_HIGHWAY_INCLUDE_DIR hwy/highway.h HINTS "${WEFT_LOCAL_PREFIX}/include")
set(highway_version "")
if(WEFT_HIGHWAY_INCLUDE_DIR)
  foreach(header IN ITEMS highway.h base.h) # The version has moved from one to the other.
    file(STRINGS "${WEFT_HIGHWAY_INCLUDE_DIR}/hwy/${header}" line REGEX "^#define HWY_MAJOR [1-9]")
    string(APPEND highway_version "${line}")
  endforeach()
endif()
if(NOT highway_version)
  unset(WEFT_HIGHWAY_INCLUDE_DIR CACHE)
  message(FATAL_ERROR "weft: the kernels need the headers of Highway 1.0 or later. Install libhwy-dev, or set "
                      "WEFT_HIGHWAY_INCLUDE_DIR to a copy of Highway's sources, which need not be built.")
endif()
