#include "files/other_formats.hpp"

#include "files/input_file.hpp"

#include <regex.h>

#include <algorithm>
#include <array>
#include <new>
#include <string>

namespace weft::workloads {
namespace {

struct Format {
  const char* name;
  const char* start;  ///< An extended regular expression, in either case. \1 stands for any byte that is not text.
};

constexpr auto formats = std::to_array<Format>({
    {"a NumPy .npz archive", "^PK\1\1.{26}[^\1]*\\.npy"},
    {"a MATLAB .mat file", "^MATLAB [0-9.]+ MAT-file"},
    {"an HDF5 file", "^\1HDF\r\n"},
    {"a netCDF file", "^CDF\1|^netcdf [^ ]+ [{]"},
    {"a Parquet file", "^PAR1\1"},
    {"an Arrow file", "^ARROW1\1"},
    {"a FITS file", "^SIMPLE  = "},
    {"a PDF file", "^%PDF-"},
    {"a PNG image", "^\1PNG\r\n"},
    {"a Netpbm image", "^P[1-6][ \n]+(#[^\n]*\n)*[0-9]+ +[0-9]+[ \n]"},
    {"a Matrix Market file", "^\"?%%? ?MatrixMarket"},
    {"an Octave file that is no full matrix", "^#.*\n# (type: (sparse|diagonal|permutation|[a-z_]*range)|ndims:)"},
    {"an ARFF file", "^(%[^\n]*\n+)*@relation[ \t]"},
    {"an Esri grid", "^ncols[ \t]+[0-9]+ *\nnrows"},
    {"a VTK file", "^# vtk DataFile"},
    {"an NRRD file", "^NRRD000"},
    {"a PLY mesh", "^ply\nformat "},
    {"an OFF mesh", "^OFF[ \n]+(#[^\n]*\n+)*[0-9]+ +[0-9]+ +[0-9]+"},
    {"a Gmsh mesh", "^[$]MeshFormat"},
    {"a PCD point cloud", "^# [.]PCD "},
    {"an XML or HTML file", "^<([?]xml|!DOCTYPE|html)"},
    {"an RTF document", "^[{][\\]rtf"},
});

class Patterns {
 public:
  Patterns() {
    for (std::size_t i = 0; i < formats.size(); ++i) {
      if (regcomp(&compiled_[i], formats[i].start, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0) throw std::bad_alloc();
    }
  }
  Patterns(const Patterns&) = delete;
  Patterns& operator=(const Patterns&) = delete;
  ~Patterns() {
    for (regex_t& pattern : compiled_) regfree(&pattern);
  }

  [[nodiscard]] const Format* format_of(const std::string& start) const {
    for (std::size_t i = 0; i < formats.size(); ++i) {
      if (regexec(&compiled_[i], start.c_str(), 0, nullptr, 0) == 0) return &formats[i];
    }
    return nullptr;
  }

 private:
  std::array<regex_t, formats.size()> compiled_{};
};

}  // namespace

void refuse_other_formats(std::string_view name, std::string_view content) {
  constexpr std::size_t longest_preamble = 4096;
  std::string start(content.substr(0, longest_preamble));
  start.erase(0, start.find_first_not_of(" \t\n"));
  if (start.empty() || start.find_first_of("+-.0123456789") == 0) return;
  const auto is_binary = [](unsigned char c) { return c > '~' || (c < ' ' && c != '\t' && c != '\n' && c != '\r'); };
  std::ranges::replace_if(start, is_binary, '\1');
  static const Patterns patterns;
  if (const Format* const format = patterns.format_of(start)) {
    refuse_file(name, std::string("it is ") + format->name +
                          ", which weft does not read; save one array as .npy, or as a plain table of all its values");
  }
}

}  // namespace weft::workloads
