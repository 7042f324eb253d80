#include "files/table.hpp"

#include "interface/errors.hpp"

#include <gmock/gmock.h>

namespace weft::workloads {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

Table parse(const std::string& text) { return parse_table({"t.txt", text}); }

template <class Read>
std::string refusal(const Read& read) {
  try {
    return "accepted, with " + std::to_string(read().rows()) + " rows";
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string utf16(std::string_view ascii, bool is_big_endian) {
  std::string bytes;
  for (const char c : ascii) bytes += is_big_endian ? "\0"s + c : c + "\0"s;
  return bytes;
}

TEST(Table, EveryWayOfSavingGivesTheSameNumbers) {
  const std::string clean = "0.5 -7 1250\n2 3.125 4\n";
  const std::vector<std::string> texts{
      clean,
      "```\n" + clean + "```\n",
      "0000.500\t-007.000\t1250\t\r\n+2\t3.125\t4\r\n\t\t\t\r\n",
      "  .5   -7.  1.25e3\r2 3.125 0.4D+01\x1A",
      "0.5,-7,1250\n2,3.125,4,,\n,,\n",
      "0.5, -7 , 1250\n2,\t3.125, 4",
      ",0.5,-7,1250\n,2,3.125,4\n",
      "0.5 -7 1250;\n2 3.125 4;\n",
      "0.5\t\t-7\t1250\n2\t3.125\t4\n",
      "0,5;-7;1250\n2;3,125;4\n",
      "0,5\t-7\t1250\n2\t3,125\t4\n",
      "\"0,5\",\"-7\",\"1250\"\n2,\"3,125\",4\n",
      "'0.5' '-7' '1250'\n\"2\" \" 3.125\" 4\n",
      "\uFEFF0.5\u00A0\u22127 1250\n\uFEFF2 3.125 4\n",
      "\uFF10\uFF0E\uFF15\u3000\uFF0D7 1.25\uFF453\n2 3.125 4\n",
      "0.5;-7;1250\n\"\"\n2;3.125;4\n",
      "# 1 2 3\n\n0.5 -7 1250 # first, really\n\"# a, b\"\n2 3.125 4#\n",
      "sep=;\nRun 7;;\nExported 2024-01-05 12:30\nx1;x2;x3\n0,5;-7;1250\n2;3,125;4\n",
      "Gr\xF6\xDF"s + "e\n" + clean,
      "\xFF\xFE" + utf16(clean, false),
      "\xFE\xFF" + utf16(clean, true),
      utf16(clean, false),
      utf16(clean, true),
  };
  for (const std::string& text : texts) {
    ASSERT_EQ(refusal([&] { return parse(text); }), "accepted, with 2 rows") << text;
    EXPECT_EQ(parse(text).values, (std::vector<double>{0.5, -7, 1250, 2, 3.125, 4})) << text;
  }
}

TEST(Table, KeepsTheHeaderAndTheLines) {
  const Table table = parse("A title\r\nx,\"Radius, m\"\r\nmeasured\r\n\r\n1,2\r\n# note\r\n3,4\r\n");
  EXPECT_EQ(table.header, (std::vector<std::string>{"x", "Radius, m"}));
  EXPECT_EQ(table.header_line, 2);
  EXPECT_EQ(table.lines, (std::vector<std::size_t>{5, 7}));
  EXPECT_EQ(table.column_named("X"), 0);
  EXPECT_EQ(table.column_named("y"), std::nullopt);
  EXPECT_EQ(table.row(1)[0], 3);
}

TEST(Table, MayHaveNoRows) {
  for (const char* const text : {"", "\n \n", "# nothing\n", "x y radius\n"}) EXPECT_EQ(parse(text).rows(), 0) << text;
  EXPECT_EQ(refusal([] { return parse("the wrong\nfile\n"); }), "t.txt: it has several lines of text and no numbers");
}

TEST(Table, RefusesWhatItCannotBeSureOf) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1 2 3\n4 5\n", "line 2: the row has 2 numbers"},
      {"1,2\n3,4,5\n", "line 2: the row has 3 numbers"},
      {",1,2\n3,4\n", "line 2: the row has 2 numbers"},
      {"1 2 3\n4 five 6\n", "line 2: 'five' is not a number"},
      {"1 2 3\nend\n", "line 2: 'end' is not a number"},
      {"1 2x 3\n4 5 6\n", "line 1: '2x' is not a number"},
      {"title\none,two,3\n4,5,6\n", "line 2: 'one' is not a number"},
      {"1 2 3 is the first of my rows\n4 5 6\n", "line 1: 'is' is not a number"},
      {"O.5\n1\n", "line 1: 'O.5' is not a number"},
      {"1.2.3\n1\n", "line 1: '1.2.3' is not a number"},
      {"v\n-\n3\n", "line 2: '-' is not a number"},
      {"n.a.\n3\n", "line 1: 'n.a.' is not a number"},
      {"a,b\n.,.\n3,4\n", "line 2: '.' is not a number"},
      {"N/A\n1\n", "line 1: 'N/A' is not a number"},
      {"x1 0 7 1\nx2 0 7 1\n", "line 1: 'x1' is not a number"},
      {"1;2 3\n4;5;6\n", "line 1: '1;2 3' is not a row"},
      {"1,2,3\n#N/A,5,6\n", "line 2: '#N/A' is not a number"},
      {"1;2;3\n####;5;6\n", "line 2: '####' is not a number"},
      {"1 2 3\n4 5 6#5\n", "line 2: '6#5' is not a number"},
      {"1,,3\n4,5,6\n", "line 1: cell 2 is empty"},
      {"1\t\t3\n\t5\t6\n", "line 2: a cell between tabs is empty"},
      {"1\t\t3\n4\t5\t\n", "line 2: a cell between tabs is empty"},
      {"1 nan\n", "line 1: 'nan' is not a finite number"},
      {"1\n1e999\n", "line 2: '1e999' is out of the range"},
      {"1\n+-2\n", "line 2: '+-2' is not a number"},
      {"1\n0x10\n", "line 2: '0x10' is not a number"},
      {"1 2\n1,234 5\n", "line 2: the comma in '1,234' may mark decimals or thousands"},
      {"1.234;2\n0,5;3\n", "line 2: '0,5' has a comma, but '1.234' on line 1"},
      {"1;2\n3;6.000\n", "line 2: the point in '6.000' may mark decimals or thousands"},
      {"x\n\"\"\n1\n", "line 2: its cell is empty"},
      {"1,5, 2,5\n", "line 1: its commas may part numbers or mark decimals"},
      {"1 234\t5\n", "line 1: the space before '234'"},
      {"1 2\n1\u00A0234 5\n", "line 2: '1\u00A0234' is not a number"},
      {"1 2\n\"3 4\n", "line 2: '\"3 4' is not a number"},
      {"1 2\n3 \x1B[2J\n", "line 2: '?[2J' is not a number"},
      {"PK\3\4\24\0\0\0\10\0\0\0!!!!!!!!"s, "line 1: binary data"},
      {"\xFF\xFE" + utf16("1\n2", false) + "3", "line 2: the UTF-16LE text is cut off"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT(refusal([&] { return parse(each.first); }), HasSubstr("t.txt, " + each.second)) << each.first;
  }
}

TEST(Table, ADamagedFirstRowIsNeverTakenForATitle) {
  const std::string row = "0.5 7 12.25";
  for (std::size_t i = 0; i < row.size(); ++i) {
    for (const char c : std::string("xO-.,;:/\"'%( \t")) {
      std::string damaged = row;
      damaged[i] = c;
      EXPECT_NE(refusal([&] { return parse(damaged + "\n1 2 3\n"); }), "accepted, with 1 rows") << damaged;
    }
  }
}

TEST(Table, NamesAFileThatCannotBeRead) {
  EXPECT_EQ(refusal([] { return read_table("no/such.txt"); }), "cannot read 'no/such.txt': No such file or directory");
  EXPECT_EQ(refusal([] { return read_table("."); }), "cannot read '.': Is a directory");
}

}  // namespace
}  // namespace weft::workloads
