#include "files/array.hpp"

#include "files/table.hpp"
#include "interface/errors.hpp"
#include "support/file_size_limit.hpp"
#include "support/scratch_folder.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <random>
#include <thread>

namespace weft::workloads {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using enum ElementType;

constexpr std::array every_type{int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64};
constexpr auto sort_types = types_of<std::int32_t, std::uint32_t, float>;

std::string npy(const std::string& dtype, const std::string& shape, const std::string& values,
                const char* order = "False", char version = 1) {
  const std::string header = "{'descr': " + dtype + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }  \n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0') +
         header + values;
}

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

class ArrayFile : public ::testing::Test {
 protected:
  std::string written(const Array& array, const std::string& name) {
    OutputFile file(folder.path(name));
    write_array(file, array);
    return folder.read(name);
  }

  /// "type [shape] values", or the refusal.
  std::string reading(const std::string& bytes, const ArrayRequest& request = {.types = every_type}) {
    try {
      const Array array = parse_array({"f", bytes}, request);
      std::string values = written(array, "shown");
      std::ranges::replace(values, '\n', ' ');
      return std::string(type_name(array.type())) + " [" + shape_text(array.shape()) + "] " +
             values.substr(0, values.size() - 1);
    } catch (const InputError& error) {
      return error.what();
    }
  }

  std::string reading_as(ElementType type, const std::string& bytes) {
    return reading(bytes, {.types = every_type, .type = type});
  }

  testing::ScratchFolder folder;
};

TEST_F(ArrayFile, EveryValueOfEveryTypeSurvivesEveryFormat) {
  std::mt19937 random(1);
  for (const ElementType type : every_type) {
    Array array(type, {700, 31});
    for (std::byte& byte : array.bytes()) byte = static_cast<std::byte>(random());
    visit_any_type(type, [&]<class T>(T) {
      using Limits = std::numeric_limits<T>;
      for (T& value : array.values<T>()) value = std::isnan(value) ? Limits::quiet_NaN() : value;
      const std::array edges{Limits::lowest(), Limits::max(), Limits::denorm_min(), Limits::infinity(),
                             static_cast<T>(-0.0)};
      std::copy(edges.begin(), edges.end(), array.values<T>().begin());
    });
    for (const char* name : {"a.npy", "a.txt", "a.CSV", "a.tsv"}) {
      written(array, name);
      const Array again = read_array(folder.path(name), {.types = {&type, 1}, .allows_non_finite = true});
      EXPECT_EQ(again.shape(), array.shape());
      EXPECT_TRUE(std::ranges::equal(again.bytes(), array.bytes())) << type_name(type) << " in " << name;
    }
  }
}

TEST_F(ArrayFile, WritesWhatNumPyDoesAndPlainText) {
  Array array = parse_array({"f", "1 2e7\n0.1 -4e30\n"}, {.types = types_of<float>});
  EXPECT_EQ(written(array, "a.csv"), "1,20000000\n0.1,-4e+30\n");
  array.reshape({2, 1, 2});
  EXPECT_EQ(written(array, "a.txt"), "1 20000000\n\n0.1 -4e+30\n");
  array.reshape({1});
  EXPECT_EQ(written(array, "a.npy"), "\x93NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }"s +
                                         std::string(60, ' ') + "\n" + bytes_of({1.0F}));
}

TEST_F(ArrayFile, ReadsEveryKindOfNpy) {
  EXPECT_EQ(reading(npy("'>i2'", "(2,)", "\1\2\xFF\xFE", "False", 2)), "int16 [2] 258 -2");
  EXPECT_EQ(reading(npy("'>f8'", "()", "\x3F\xF8\0\0\0\0\0\0"s, "False", 3)), "double [1] 1.5");
  EXPECT_EQ(reading(npy("'|b1'", "(2L,)", "\1\0"s)), "uint8 [2] 1 0");
  EXPECT_EQ(reading(npy("'<f2'", "(3,)", "\0\xC1\1\0\xFF\x7B"s)), "float [3] -2.5 5.9604645e-08 65504");
  EXPECT_EQ(reading(npy("'<i4'", "(0, 3)", "", "True")), "int32 [0 x 3] ");
  EXPECT_EQ(reading(npy("'|u1'", "(2, 3)", "\1\4\2\5\3\6", "True")), "uint8 [2 x 3] 1 2 3 4 5 6");
}

TEST_F(ArrayFile, PutsFortranOrderIntoCOrder) {
  std::string values;
  for (int i = 0; i < 2 * 3 * 5 * 37; ++i) {
    values += bytes_of({((i % 2 * 3 + i / 2 % 3) * 5 + i / 6 % 5) * 37 + i / 30});
  }
  const Array array = parse_array({"f", npy("'<i4'", "(2, 3, 5, 37)", values, "True")}, {.types = every_type});
  for (std::size_t i = 0; i < array.size(); ++i) ASSERT_EQ(array.values<int>()[i], i);
}

TEST_F(ArrayFile, RefusesADamagedNpy) {
  const std::string whole = npy("'<i4'", "(2,)", bytes_of({1, 2}));
  for (std::size_t size = 6; size < whole.size(); ++size) {
    EXPECT_THAT(reading(whole.substr(0, size)), HasSubstr("f: the file is cut off")) << size;
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {whole + whole, "more data follows its 2 values"},
      {npy("'<i8'", "(4294967296, 4294967296)", ""), "cut off"},
      {npy("'<i8'", "(99999999999999999999,)", ""), "header is damaged"},
      {npy("'<i8'", "(-1,)", ""), "header is damaged"},
      {npy("'<c8'", "(0,)", ""), "its dtype '<c8' is not"},
      {npy("'|O'", "(0,)", ""), "its dtype '|O' is not"},
      {npy("[('x', '<i4')]", "(0,)", ""), "it holds records"},
      {npy("'<i4'", "(0,)", "", "False", 4), "version 4"},
      {"\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "longer than 64 KiB"},
  };
  for (const auto& [bytes, cause] : cases) EXPECT_THAT(reading(bytes), HasSubstr(cause));
}

TEST_F(ArrayFile, ReadsAPipe) {
  const std::string path = folder.path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const auto size_through_pipe = [&](const std::string& bytes) {
    const std::jthread writer([&] { folder.write("pipe", bytes); });
    try {
      return std::to_string(read_array(path, {.types = sort_types}).size());
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  EXPECT_EQ(size_through_pipe("1"), "1");
  EXPECT_EQ(size_through_pipe(std::string(200'000, '\n') + "1\n2\n"), "2");
  EXPECT_EQ(size_through_pipe(npy("'<i4'", "(2,)", bytes_of({1, 2}))), "2");
  EXPECT_THAT(size_through_pipe(npy("'<i4'", "(3,)", bytes_of({1, 2}))), HasSubstr("it has 2 of its 3 values"));
  EXPECT_THAT(size_through_pipe(npy("'<i4'", "(1000000, 1000000000)", "")), HasSubstr("not enough memory"));
}

TEST_F(ArrayFile, IntegersInTextAreExact) {
  EXPECT_EQ(reading_as(int64, "9007199254740993\n-9.223372036854775808e+18\n+1200e-2\n0e99999999999999999999\n-0.0"),
            "int64 [5] 9007199254740993 -9223372036854775808 12 0 0");
  EXPECT_EQ(reading_as(uint64, "18446744073709551615;7,00;1D2"), "uint64 [1 x 3] 18446744073709551615 7 100");
  EXPECT_EQ(reading_as(uint64, "18446744073709551616"),
            "f, line 1: '18446744073709551616' is out of the range of uint64");
  EXPECT_EQ(reading_as(uint32, "1\n-1"), "f, line 2: '-1' is out of the range of uint32");
  for (const char* const text : {"1.00000000000000000001", "1e-400", "1e-99999999999999999999"}) {
    EXPECT_THAT(reading_as(int64, text), HasSubstr("is not a whole number"));
  }
  EXPECT_EQ(reading("x\n1\n2147483648", {.types = sort_types}),
            "f, line 3: '2147483648' is out of the range of int32 (--type takes int32, uint32 or float)");
}

TEST_F(ArrayFile, FloatsInTextAreRoundedOnce) {
  EXPECT_EQ(reading_as(float32, "1.00000005960464477539063\n-1e-50"), "float [2] 1.0000001 -0");
  for (const ElementType type : {float32, float64}) {
    EXPECT_THAT(reading_as(type, "1e-400\n-1D-99999999999999999999\n0." + std::string(400, '0') + "1"),
                ::testing::EndsWith("[3] 0 -0 0"));
  }
  EXPECT_EQ(reading_as(float64, "3e-324\n2e-324"), "double [2] 5e-324 0");
  EXPECT_EQ(reading_as(float32, "1e39"), "f, line 1: '1e39' is out of the range of float");
  EXPECT_EQ(reading_as(float32, "1\nnan"), "f, line 2: 'nan' is not a finite number");
  EXPECT_EQ(reading("NaN\n-Infinity\n+inf", {.types = types_of<float>, .allows_non_finite = true}),
            "float [3] nan -inf inf");
  EXPECT_THAT(reading("1\nnan", {.types = sort_types, .allows_non_finite = true}),
              HasSubstr("'nan' is not a finite number (--type"));
}

TEST_F(ArrayFile, AnNpyChangesTypeButNotValueUnlessAsked) {
  const ArrayRequest sort{.types = sort_types};
  EXPECT_EQ(reading(npy("'<i8'", "(2,)", bytes_of({-1L, 5L})), sort), "int32 [2] -1 5");
  EXPECT_EQ(reading(npy("'<i8'", "(1,)", bytes_of({1L << 31})), sort), "uint32 [1] 2147483648");
  EXPECT_THAT(reading(npy("'<i8'", "(1, 2)", bytes_of({0L, 1L << 32})), sort),
              HasSubstr("f, index [0, 1]: 4294967296 is out of"));
  EXPECT_EQ(reading(npy("'<i8'", "(2,)", bytes_of({-1L, 1L << 31})), sort),
            "f, index [1]: 2147483648 is out of the range of int32");
  EXPECT_EQ(reading(npy("'<u4'", "(1,)", bytes_of({1})), {.types = types_of<std::int32_t, std::int64_t>}),
            "int64 [1] 1");
  const std::string doubles = npy("'<f8'", "(2,)", bytes_of({2.0, 0.1}));
  EXPECT_EQ(reading(doubles, sort), "f, index [1]: 0.1 has more digits than float; pass --type float to round it");
  EXPECT_EQ(reading(doubles, {.types = types_of<float>}), "float [2] 2 0.1");
  EXPECT_EQ(reading_as(float32, doubles), "float [2] 2 0.1");
  EXPECT_EQ(reading_as(int32, doubles), "f, index [1]: 0.1 is not a whole number, as int32 needs");
  EXPECT_THAT(reading_as(float32, npy("'<f8'", "(1,)", bytes_of({1e39}))), HasSubstr("out of the range of float"));
  EXPECT_THAT(reading_as(int64, npy("'<f8'", "(1,)", bytes_of({0x1p63}))), HasSubstr("out of the range of int64"));
  EXPECT_EQ(reading(npy("'<f4'", "(1,)", bytes_of({NAN}))), "f, index [0]: nan is not a finite number");
  EXPECT_EQ(reading("1", {.types = sort_types, .type = int8}),
            "--type: this command takes int32, uint32 or float, not int8");
}

TEST_F(ArrayFile, AVectorIsOneRowOrOneColumn) {
  const ArrayRequest vector{.types = sort_types, .rank = 1};
  for (const char* text : {"1, 2, 3", "values\r\n1\r\n2\r\n3"}) EXPECT_EQ(reading(text, vector), "int32 [3] 1 2 3");
  for (const char* text : {"Title\n\"\"\nvalues\n1\n2", ",a,b\n,1,2"})
    EXPECT_EQ(reading(text, vector), "int32 [2] 1 2");
  EXPECT_EQ(reading(",2,3", vector), "f, line 1: cell 1 is empty");
  EXPECT_EQ(reading("", vector), "int32 [0] ");
  EXPECT_EQ(reading("1 2\n3 4", vector), "f: its shape is 2 x 2, but one row or one column is needed");
  EXPECT_THAT(reading("1,5\n2,25", vector), HasSubstr("if its commas mark decimals"));
  EXPECT_THAT(reading("1,5\n2", vector), HasSubstr("if its commas mark decimals"));
  EXPECT_THAT(reading("1\n2", {.types = sort_types, .rank = 3}), HasSubstr("3 dimensions are needed"));
}

// Empty cells make the row too short in bytes to be a whole one, but its first values are stored all the same.
TEST_F(ArrayFile, ALongRowWithEmptyCellsStaysInsideTheArray) {
  constexpr std::size_t half = 100'000;
  std::string ones;
  for (std::size_t i = 0; i < half; ++i) ones += "1,";
  EXPECT_EQ(reading_as(int64, ones + ones + "1\n" + ones + std::string(half, ',') + "1"),
            "f, line 2: cell 100001 is empty");
}

TEST_F(ArrayFile, ATableMayBeAnNpy) {
  const Table table = parse_table({"f", npy("'<i4'", "(2, 2)", bytes_of({1, 3, 2, 4}), "True")});
  EXPECT_EQ(table.values, (std::vector<double>{1, 2, 3, 4}));
  EXPECT_EQ(table.rows(), 2);
  EXPECT_THAT([&] { table.refuse(1, "no"); }, ::testing::ThrowsMessage<InputError>("f, row 2: no"));
  EXPECT_EQ(parse_table({"f", npy("'<i4'", "(999999999999, 0)", "")}).rows(), 0);
}

TEST_F(ArrayFile, AFullDiskOrTooLittleMemoryLeavesTheEarlierOutput) {
  const auto copy = [&](const char* from, const char* to) {
    const testing::FileSizeLimit full_disk(4096);
    try {
      OutputFile output(folder.path(to));
      write_array(output, read_array(folder.path(from), {.types = sort_types}));
    } catch (const InputError& error) {
      std::fputs(error.what(), stderr);
    }
    _exit(2);
  };
  folder.write("in.npy", npy("'<i4'", "(5000,)", std::string(20'000, '1')));
  // A terabyte each, as holes.
  const std::string header = npy("'<i4'", "(274877906944,)", "");
  for (const auto& [name, start] : {std::pair{"huge.npy", header}, {"huge.txt", "1\n"s}}) {
    folder.write(name, start);
    std::filesystem::resize_file(folder.path(name), start.size() + (std::size_t{1} << 40));
  }
  for (const char* out : {"out.npy", "out.txt"}) {
    folder.write(out, "old");
    EXPECT_EXIT(copy("in.npy", out), ::testing::ExitedWithCode(2), "cannot write '.*': File too large");
    EXPECT_EXIT(copy("huge.npy", out), ::testing::ExitedWithCode(2), "huge.npy: not enough memory");
    EXPECT_EXIT(copy("huge.txt", out), ::testing::ExitedWithCode(2), "huge.txt': not enough memory");
    EXPECT_EQ(folder.read(out), "old");
  }
  EXPECT_EQ(folder.file_count(), 5);
}

}  // namespace
}  // namespace weft::workloads
