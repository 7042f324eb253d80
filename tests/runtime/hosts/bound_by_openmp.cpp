// Prints the log of two TaskSystems in a program that links OpenMP.

#include <weft/weft.hpp>

#include <iostream>

extern "C" int omp_get_num_procs();

int main() {
  if (omp_get_num_procs() < 2) return 77;
  const weft::Options options{.log_callback = [](weft::LogLevel, std::string_view line) { std::cout << line << '|'; }};
  const weft::TaskSystem first(options);
  const weft::TaskSystem second(options);
  std::cout << "end\n";
}
