add_library(weft_stand_in_gpu STATIC stand_in_gpu.cpp)
weft_configure(weft_stand_in_gpu)
target_include_directories(weft_stand_in_gpu PUBLIC "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/runtime/src")
target_link_libraries(weft_stand_in_gpu PUBLIC weft::runtime)
find_package(TBB QUIET)
if(TBB_FOUND AND NOT WEFT_SANITIZE)
  target_sources(weft_stand_in_gpu PRIVATE hosts/tbb_host.cpp)
  target_link_libraries(weft_stand_in_gpu PRIVATE TBB::tbb)
  add_executable(weft_borrow_measure EXCLUDE_FROM_ALL hosts/borrow_measure.cpp)
  weft_configure(weft_borrow_measure)
  target_link_libraries(weft_borrow_measure PRIVATE weft::runtime TBB::tbb)
else()
  target_sources(weft_stand_in_gpu PRIVATE hosts/plain_host.cpp)
endif()

weft_add_test(weft_runtime_tests
  SOURCES classic_test.cpp cost_test.cpp deadlock_test.cpp device_shortage_test.cpp device_test.cpp
          device_train_test.cpp failure_test.cpp frame_test.cpp join_test.cpp launch_test.cpp lifetime_test.cpp
          loop_test.cpp poll_pacing_test.cpp replay_test.cpp scale_test.cpp scheduling_test.cpp settings_test.cpp
          shares_test.cpp siblings_test.cpp stealing_test.cpp stragglers_test.cpp stress_test.cpp wait_test.cpp
  LIBRARIES weft_stand_in_gpu)

weft_add_test(weft_group_tests
  SOURCES access_map_test.cpp credit_test.cpp device_crowd_test.cpp device_guest_test.cpp flow_test.cpp future_test.cpp
          group_stress_test.cpp group_test.cpp guest_test.cpp rounds_test.cpp spare_test.cpp timeout_test.cpp
          turnstile_test.cpp
  LIBRARIES weft_stand_in_gpu ${CMAKE_DL_LIBS})

add_library(weft_unloaded_library MODULE hosts/unloaded_library.cpp)
weft_configure(weft_unloaded_library)
target_link_libraries(weft_unloaded_library PRIVATE weft::runtime)
# GCC's unique symbols would keep it loaded.
set_target_properties(weft_unloaded_library PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(weft_group_tests PRIVATE "WEFT_UNLOADED_LIBRARY=\"$<TARGET_FILE:weft_unloaded_library>\"")
add_dependencies(weft_group_tests weft_unloaded_library)

# The contract again, on borrowed threads.
foreach(program IN ITEMS weft_runtime_tests weft_group_tests)
  add_test(NAME Borrowing.${program} COMMAND ${program} --gtest_brief=1 --gtest_filter=*/sleep_2:*/sleep_8:-Guest.*)
  set_tests_properties(Borrowing.${program} PROPERTIES TIMEOUT 240 ENVIRONMENT WEFT_TEST_BORROWS=1)
endforeach()

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND NOT WEFT_SANITIZE)
  add_executable(weft_bound_by_openmp hosts/bound_by_openmp.cpp)
  weft_configure(weft_bound_by_openmp)
  target_link_libraries(weft_bound_by_openmp PRIVATE weft::runtime ${OpenMP_CXX_LIBRARIES})
  add_test(NAME OpenMp.BindingIsNamedOnce COMMAND weft_bound_by_openmp)
  add_test(NAME OpenMp.IsNotBlamedOtherwise COMMAND weft_bound_by_openmp)
  set_tests_properties(OpenMp.BindingIsNamedOnce PROPERTIES TIMEOUT 60 SKIP_RETURN_CODE 77 ENVIRONMENT OMP_PROC_BIND=true
                       PASS_REGULAR_EXPRESSION "^[^|]*OMP_PROC_BIND is set[^|]*[|]end")
  set_tests_properties(OpenMp.IsNotBlamedOtherwise PROPERTIES TIMEOUT 60 SKIP_RETURN_CODE 77 ENVIRONMENT OMP_PROC_BIND=false
                       PASS_REGULAR_EXPRESSION "^end")
endif()

find_package(nlohmann_json 3 REQUIRED)
weft_add_test(weft_diagnosis_tests
  SOURCES diagnosis/graph_file_test.cpp diagnosis/missing_edge_test.cpp diagnosis/shuffle_test.cpp
          diagnosis/stall_test.cpp diagnosis/trace_test.cpp
  LIBRARIES weft_stand_in_gpu nlohmann_json::nlohmann_json)
target_compile_options(weft_diagnosis_tests PRIVATE -O0)

if(WEFT_NVTX_INCLUDE AND WEFT_HAS_CUDA)
  add_library(weft_nvtx_listener MODULE diagnosis/nvtx_listener.cpp)
  weft_configure(weft_nvtx_listener)
  target_include_directories(weft_nvtx_listener SYSTEM PRIVATE "${WEFT_NVTX_INCLUDE}")
  add_test(NAME Nvtx.HasARangeForEachLaunch COMMAND weft_diagnosis_tests --gtest_filter=Trace.IsShared*serial*)
  set_tests_properties(Nvtx.HasARangeForEachLaunch PROPERTIES TIMEOUT 120
    ENVIRONMENT "NVTX_INJECTION64_PATH=$<TARGET_FILE:weft_nvtx_listener>"
    PASS_REGULAR_EXPRESSION "range first\nend of range\nrange second")
endif()

# A sanitizer has its own operator new and pthread_create.
if(NOT WEFT_SANITIZE)
  weft_add_test(weft_resource_tests SOURCES counted_resources.cpp out_of_memory_test.cpp resource_test.cpp
                                    LIBRARIES weft_stand_in_gpu ${CMAKE_DL_LIBS})
endif()

if(WEFT_HAS_CUDA)
  weft_add_test(weft_gpu_tests CUDA_SOURCES gpu_guest_test.cpp gpu_kernels.cu gpu_test.cpp
                               LIBRARIES weft_stand_in_gpu ${CMAKE_DL_LIBS})
  target_include_directories(weft_gpu_tests PRIVATE "${PROJECT_SOURCE_DIR}/runtime/src")
  # Again with one hardware queue, where any wait on the device blocks every stream.
  gtest_discover_tests(weft_gpu_tests TEST_PREFIX one_connection. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 120 ENVIRONMENT CUDA_DEVICE_MAX_CONNECTIONS=1)
endif()

add_test(NAME Layers.IncludeOnlyWhatLiesBelow
         COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${PROJECT_SOURCE_DIR}/runtime/src" -P "${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake")

# The model must hold, and must fail with each of the faults that follow.
function(weft_add_model name file)
  set(check "${CMAKE_CURRENT_SOURCE_DIR}/models/check" "${CMAKE_CURRENT_SOURCE_DIR}/models/${file}")
  add_test(NAME ${name}.Holds COMMAND ${check})
  set_tests_properties(${name}.Holds PROPERTIES TIMEOUT 120)
  foreach(fault IN LISTS ARGN)
    add_test(NAME ${name}.Catches_${fault} COMMAND ${check} ${fault})
    set_tests_properties(${name}.Catches_${fault} PROPERTIES TIMEOUT 120)
  endforeach()
endfunction()

find_program(WEFT_SPIN spin)
if(WEFT_SPIN AND NOT WEFT_SANITIZE)
  weft_add_model(SleepWakeModel sleep_wake.pml NO_SECOND_LOOK READ_FIRST NO_HAND_OVER QUIET_THIEF)
  weft_add_model(PickySleepWakeModel sleep_wake_picky.pml PICKY_RELIES OPEN_MAILBOX)
  weft_add_model(VacantSleepWakeModel sleep_wake_vacant.pml QUIET_ARRIVAL)
  weft_add_model(JoinModel join.pml PLAIN_CLAIM READ_BEFORE_LOCK POP_WHILE_LOCKED NOTIFY_FIRST NO_SECOND_LOOK)
elseif(NOT WEFT_SANITIZE)
  message(STATUS "weft: spin is not installed, so the models go unchecked")
endif()
