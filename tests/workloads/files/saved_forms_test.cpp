// Tables as data frames and spreadsheets save them, and files of other formats.

#include "files/array.hpp"
#include "files/npy.hpp"
#include "interface/errors.hpp"

#include <gmock/gmock.h>

namespace weft::workloads {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using Readings = std::vector<std::pair<std::string, std::string>>;

/// Such as "2 x 1: 5 7", or the refusal.
std::string numbers_in(const std::string& bytes, const std::string& column = "", std::size_t rank = 0) {
  try {
    const Array array = parse_array({"f", bytes}, {.types = types_of<int>, .rank = rank, .column = column});
    std::string text = shape_text(array.shape()) + ":";
    for (const int value : array.values<int>()) text += " " + std::to_string(value);
    return text;
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(RowLabels, AreLeftOut) {
  for (const char* const text : {",p,q\n0,5,6\n1,7,8\n", ",0,1\n0,5,6\n1,7,8\n", ";p;q\r\n3;5,0;6\r\n9;7;8\r\n",
                                 "\tp\tq\n0\t5\t6\n1\t7\t8\n", "\t0\t1\n0\t5\t6\n1\t7\t8\n",
                                 ",p,q\nNew York,5,6\n\"Rome, GA\",7,8\n", ",0,1\n2024-01-05,5,6\n2024-01-06,7,8\n",
                                 "\"\",\"p\",\"q\"\n\"1\",5,6\n\"2\",7,8\n", "\"p\" \"q\"\n\"1\" 5 6\n\"2\" 7 8\n",
                                 ",,p,q\na,0,5,6\na,1,7,8\n", "A title\n\n,,p,q,\n,0,5,6,\n,,,,\n,1,7,8,\n"}) {
    EXPECT_EQ(numbers_in(text), "2 x 2: 5 6 7 8") << text;
  }
  for (const char* const text : {",v\n0,120\n1,7\n", ",0\n0,120\n1,7\n", ",a,b\n0,120,7\n"}) {
    EXPECT_EQ(numbers_in(text, "", 1), "2: 120 7") << text;
  }
}

TEST(RowLabels, AreNotSeenUnderATitle) {
  for (const char* const text : {",Results,\n5,6,7\n", ",,Results\n5,6,7\n", "  My results\n5 6 7\n"}) {
    EXPECT_EQ(numbers_in(text), "1 x 3: 5 6 7") << text;
  }
}

TEST(RowLabels, HideNoMissingValue) {
  for (const auto& [text, refusal] : Readings{{",2,3\n4,5,6\n", "line 1: cell 1 is empty"},
                                              {",0,1\n4,5,6\n", "line 1: cell 1 is empty"},
                                              {"\t2\t3\n4\t5\t6\n", "line 1: cell 1 is empty"},
                                              {"a,b,c\n,2,3\n4,5,6\n", "line 2: cell 1 is empty"},
                                              {"1,2,3\n,5,6\n", "line 2: cell 1 is empty"},
                                              {",v\n0,\n1,7\n", "line 2: cell 2 is empty"},
                                              {",p,q\n0,5,\n1,7,\n", "line 2: cell 3 is empty"},
                                              {",p,q\na,5,x\nb,7,8\n", "line 2: 'x' is not a number"},
                                              {",p,q\n0,5,6\n1,7\n", "line 3: the row has 2 cells"},
                                              {",p,q\n,5,6\nTotal,5,6\n", "line 3: 'Total' is not a number"}}) {
    EXPECT_THAT(numbers_in(text), HasSubstr("f, " + refusal)) << text;
  }
}

TEST(ChosenColumn, IsReadWhateverTheOthersHold) {
  for (const char* const text :
       {"month,sales\nJan,120\n# Dec,1\nFeb,7\n", "Monthly sales\n\nthe month;Sales\nJan, 1st;120,0\nFeb;7\n",
        "city\tsales\tnote\nNew York\t120\t\n\t7\tlate, again\n", "month sales\nJan 120\nFeb 7\n",
        "id,sales,note\n1,120,\n2,7,\"a, b\"\n", ",sales,cost\n0,120,\n1,7,3\n", "a,sales\nm,EUR\n1,120\n2,7\n"}) {
    for (const char* const column : {"sales", "2"}) EXPECT_EQ(numbers_in(text, column), "2: 120 7") << text << column;
  }
  for (const char* const text : {"Jan,120\nFeb,7\n", "1,5 120\n2,5 7\n", ",0,1\n0,120,5\n1,7,6\n"}) {
    EXPECT_EQ(numbers_in(text, "2"), "2: 120 7") << text;
  }
  EXPECT_EQ(numbers_in("unit price\n120\n7\n", "unit price"), "2: 120 7");
  EXPECT_EQ(numbers_in("a,A\n1,2\n", "A"), "1: 2");
  EXPECT_EQ(numbers_in("month,sales\n", "sales"), "0:");
}

TEST(ChosenColumn, LosesNoRowToTheTextBesideIt) {
  for (const std::string text :
       {"\"two\nlines\"", "\"a \"\"b\"\"\n\n# 1,2\n\"\"c\"\"\"", "5\" disk", "Lot #3", "a\tb", "a;b"}) {
    for (const std::string& rows : {text + ",120\nb,7\n", "b,120\n" + text + ",7\n"}) {
      for (const char* const column : {"sales", "2"}) {
        EXPECT_EQ(numbers_in("item,sales\n" + rows, column), "2: 120 7") << rows << column;
      }
      EXPECT_EQ(numbers_in(",sales\n" + rows, "", 1), "2: 120 7") << rows;
    }
  }
  EXPECT_EQ(numbers_in("a;b,c,120\nd,e,7\n", "3"), "2: 120 7");
  EXPECT_EQ(numbers_in("item,sales,cost\n,EUR,EUR\na,120,1\nb,7,2\n", "sales"), "2: 120 7");
}

TEST(QuotedCell, RunsOverLinesOnlyIfItEnds) {
  EXPECT_EQ(numbers_in("\"width\n(mm)\",\"height\n(mm)\"\n5,6\n"), "1 x 2: 5 6");
  for (const char* const text : {"\"A title\n5\n6\n", "\"A title\n\"5\"\n\"6\"\n", "# \"a\n5\n6 # b\"\n"}) {
    EXPECT_EQ(numbers_in(text), "2: 5 6") << text;
  }
  EXPECT_THAT(numbers_in("\"5\n6\"\n"), HasSubstr("f, line 1: "));
}

TEST(ChosenColumn, MustBeThereInEveryRow) {
  for (const auto& [text, refusal] :
       Readings{{"month,sales\nJan,\nFeb,7\n", "line 2: cell 2 is empty"},
                {"month,sales\nJan,n/a\nFeb,7\n", "line 2: 'n/a' is not a number"},
                {"month,sales\nJan,-\nFeb,7\n", "line 2: '-' is not a number"},
                {"month,sales\nJan,1\nFeb,\n", "line 3: cell 2 is empty"},
                {"month,sales\nJan,about 1\nFeb,7\n", "line 2: 'about 1' is not a number"},
                {"rank,sales\n#1,120\n2,7\n", "line 2: it may be a row or a comment"},
                {"id,sales\n1,unknown\n2,7\n", "line 2: 'unknown' is not a number"},
                {"month,sales\n\"a\nb\",1\nFeb,x\n", "line 4: 'x' is not a number"},
                {"month,sales\nJan,1\nFeb,7\nTotal:,8\n", "line 4: the row looks like a total"},
                {"month,sales\nJan,1\nFeb,1,5\n", "line 3: the row has 3 cells"},
                {"month sales x\nJan 1 2\n7 3\n", "line 3: the row has 2 cells"}}) {
    for (const char* const column : {"sales", "2"}) {
      EXPECT_THAT(numbers_in(text, column), HasSubstr("f, " + refusal)) << text << column;
    }
  }
  EXPECT_EQ(numbers_in("a,b\n1,2\n", "c"), "f: no header has a column named 'c'");
  EXPECT_EQ(numbers_in("a,b\n1,2\n", "3"), "f: it has no numbers in a column 3");
  EXPECT_THAT(numbers_in("a,a\n1,2\n", "a"), HasSubstr("line 1: several columns are named 'a'"));
}

TEST(ChosenColumn, IsAskedForWhereItWouldHelp) {
  for (const char* const text :
       {"month,sales\nJan,120\nFeb,7\n", "cost,sales\n1,120\n2,7\n", ",month,sales\n0,Jan,120\n"}) {
    EXPECT_THAT(numbers_in(text, "", 1), ::testing::EndsWith("with --column NAME or --column NUMBER"));
  }
}

TEST(ChosenColumn, OfAnNpyGoesByNumber) {
  const std::string npy = npy_header(ElementType::uint8, {2, 3}) + "\1\2\3\4\5\6";
  EXPECT_EQ(numbers_in(npy, "3"), "2: 3 6");
  EXPECT_EQ(numbers_in(npy, "4"), "f: its shape is 2 x 3, so it has no column 4");
  EXPECT_THAT(numbers_in(npy, "sales"), HasSubstr("give --column a number"));
  EXPECT_THAT(numbers_in(npy, "", 1), HasSubstr("--column NUMBER"));
}

TEST(OtherFormats, AreRefusedByName) {
  const std::string market = "%%MatrixMarket matrix coordinate real general\r\n3 3 2\r\n1 1 5\r\n3 3 7\r\n";
  for (const auto& [bytes, name] :
       Readings{{market, "Matrix Market"},
                {"\uFEFF\n" + market, "Matrix Market"},
                {"PK\3\4"s + std::string(26, '\0') + "arr_0.npy\1", ".npz"},
                {"MATLAB 5.0 MAT-file, Platform: GLNXA64\0\1IM"s, ".mat"},
                {"\x89HDF\r\n\x1A\n", "HDF5"},
                {"P1\n# a comment\n2 2\n0 1\n1 0\n", "Netpbm"},
                {"# Created by Octave\n# name: a\n# type: sparse matrix\n1 1 5\n3 3 7\n", "Octave"},
                {"% weather\n@RELATION w\n@DATA\n1,2\n", "ARFF"},
                {"OFF\n1 0 0\n4 5 6\n", "OFF"},
                {"{\\rtf1\\ansi", "RTF"}}) {
    EXPECT_THAT(numbers_in(bytes), ::testing::AllOf(::testing::StartsWith("f: it is a"), HasSubstr(name)));
  }
  for (const char* const text : {"P1\n5\n6\n", "off\n5\n6\n", "# Created by Octave\n# type: matrix\n5\n6\n"}) {
    EXPECT_EQ(numbers_in(text), "2: 5 6") << text;
  }
}

template <class Char>
std::string stored(std::basic_string_view<Char> text, bool is_big_endian) {
  std::string bytes;
  for (const Char c : text) {
    for (std::size_t i = 0; i < sizeof c; ++i)
      bytes += static_cast<char>(c >> 8 * (is_big_endian ? sizeof c - 1 - i : i));
  }
  return bytes;
}

TEST(Encodings, AreToldApartInShortFilesAndUnderAnyTitle) {
  for (const bool is_big_endian : {false, true}) {
    for (const char16_t* const text : {u"1\n2", u"1\n2\n", u"a\r\n1\r\n2\r\n", u"\uFEFF1\n2",
                                       u"Результатыизмерений\n1\n2\n", u"測定結果測定結果測定結果測定結果\n1\n2\n"}) {
      EXPECT_EQ(numbers_in(stored<char16_t>(text, is_big_endian)), "2: 1 2");
    }
    EXPECT_EQ(numbers_in(stored<char32_t>(U"\uFEFF1\n2\n", is_big_endian)), "2: 1 2");
  }
  for (const char* const text : {"\xB5m\n1\n2\n", "\x91\xAA\x92\xE8\n1\n2\n", "1\n2 # \xE9t\xE9\n"}) {
    EXPECT_EQ(numbers_in(text), "2: 1 2");
  }
  for (const std::string& bytes : {"1 2 3\0"s, stored<char32_t>(U"ABCDEFGH", false)}) {
    EXPECT_THAT(numbers_in(bytes), HasSubstr("binary data"));
  }
}

}  // namespace
}  // namespace weft::workloads
