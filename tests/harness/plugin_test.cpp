#include "harness/planted.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

namespace weft::harness {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Plugins : public Program {
 protected:
  static std::string plugin(const std::string& name) { return PLUGIN_FOLDER "/lib" + name + "_plugin.so"; }

  void expect_unusable(const std::string& path, const std::string& cause) {
    expect_refusal({"run", "--plugin", path}, "cannot use the plug-in '" + path + "': " + cause);
  }
};

TEST_F(Plugins, TheExampleGetsEveryVariantAndItsOwnOption) {
  add_test("built_in");
  ASSERT_EQ(run({"--plugin", plugin("histogram"), "--quick", "--size", "1001", "--grain", "7", "--repeat", "1"}), 0)
      << err;
  EXPECT_THAT(rows({"test", "runtime", "size"}), ElementsAre("byte_histogram serial 1001", "byte_histogram spawn 1001",
                                                             "byte_histogram spin 1001", "byte_histogram sleep 1001"));
  EXPECT_THAT(out, HasSubstr("plain loop"));
  expect_refusal({"run", "--grain", "7"}, "unknown option '--grain'");
}

TEST_F(Plugins, SeveralGoBesideTheBuiltInTests) {
  add_test("built_in");
  ASSERT_EQ(
      run({"*", "--plugin", plugin("histogram"), "--plugin=" + plugin("faulty"), "--quick", "--runtime", "serial"}), 0)
      << err;
  EXPECT_THAT(rows({"test"}), ElementsAre("built_in", "byte_histogram", "mine"));
  EXPECT_EQ(rows({"status"}).back(), "skipped");
  ASSERT_EQ(weft({"--plugin", plugin("histogram"), "list"}), 0) << err;
  EXPECT_THAT(out, HasSubstr("Counts how often"));
}

TEST_F(Plugins, ANameWithNoSlashIsAFileInTheCurrentFolder) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::copy_file(plugin("histogram"), folder.path("mine.so"));
  std::filesystem::current_path(folder.path(""));
  EXPECT_EQ(weft({"list", "--plugin", "mine.so"}), 0) << err;
  std::filesystem::current_path(before);
}

TEST_F(Plugins, AFileThatIsNoPluginOfThisVersionIsRefused) {
  expect_unusable(folder.path("missing.so"), "No such file");
  expect_unusable(folder.path(""), "it is no shared library");
  folder.write("source.so", std::string(100, 'x'));
  expect_unusable(folder.path("source.so"), "it is no shared library");
  std::filesystem::copy_file(plugin("histogram"), folder.path("cut.so"));
  std::filesystem::resize_file(folder.path("cut.so"), 5000);
  expect_unusable(folder.path("cut.so"), "the file is cut off");
  expect_unusable(plugin("unstamped"), "it is no weft plug-in");
  expect_unusable(plugin("future"),
                  "it was built for version 999 of the plug-in interface, and this weft has version 2");
  expect_unusable(plugin("mislaid"), "it was built with other weft headers or another standard library");
  expect_refusal({"run", "--plugin"}, "--plugin");
}

TEST_F(Plugins, AFaultyDescriptionIsRefused) {
  add_test("deep").options = {{"--depth", ""}};
  for (const auto& [fault, cause] : {std::pair{"throws", "no licence"},
                                     {"empty", "it adds no test"},
                                     {"name", "its test 'a*' needs a name"},
                                     {"sizes", "its test 'mine' has a size_unit but no sizes"},
                                     {"option", "its test 'mine' has the option 'depth'"},
                                     {"flag", "its test 'mine' has the option '--depth', which deep has in"},
                                     {"algorithms", "its test 'mine' has algorithms on a device"},
                                     {"make", "its test 'mine' has neither"}}) {
    setenv("PLUGIN_FAULT", fault, 1);
    expect_unusable(plugin("faulty"), cause);
  }
  setenv("PLUGIN_FAULT", "taken", 1);
  expect_refusal({"run", "--plugin", plugin("faulty")},
                 "a plug-in's option is malformed, or is one of the program's own");
  unsetenv("PLUGIN_FAULT");
  add_test("mine");
  expect_unusable(plugin("faulty"), "its test 'mine' has the name of another test");
}

}  // namespace
}  // namespace weft::harness
