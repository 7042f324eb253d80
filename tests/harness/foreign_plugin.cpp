// A library with the STAMP of other headers, or with none, which calls a function that this weft does not have.

#ifdef STAMP
extern "C" [[gnu::visibility("default")]] const unsigned weft_plugin_stamp[2] = {STAMP, 0};
#endif
extern "C" void weft_function_of_another_version();
extern "C" [[gnu::visibility("default")]] void weft_plugin_tests(void* /*tests*/) {
  weft_function_of_another_version();
}
