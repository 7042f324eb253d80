#include "files/output_file.hpp"

#include "files/file_uses.hpp"
#include "interface/errors.hpp"
#include "support/file_size_limit.hpp"
#include "support/scratch_folder.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace weft::workloads {
namespace {

namespace fs = std::filesystem;

class OutputFileTest : public ::testing::Test {
 protected:
  static void write_whole(const std::string& path, const std::string& text) {
    OutputFile file(path);
    file.write(text);
    file.commit();
  }

  testing::ScratchFolder folder;
  std::string path = folder.path("out");
};

TEST_F(OutputFileTest, AppearsOnlyAtCommit) {
  OutputFile file(path);
  file.write("one, ");
  file.write("two");
  EXPECT_FALSE(fs::exists(path));
  file.commit();
  EXPECT_EQ(folder.read("out"), "one, two");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(OutputFileTest, LeavesNothingWhenAbandoned) {
  folder.write("out", "old");
  OutputFile(path).write("new");
  EXPECT_EQ(folder.read("out"), "old");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(OutputFileTest, KeepsTheEarlierFileWhenKilled) {
  folder.write("out", "old");
  const auto write_and_die = [&] {
    OutputFile file(path);
    file.write("new");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_and_die(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(folder.read("out"), "old");
}

TEST_F(OutputFileTest, ASignalThatEndsTheProcessRemovesNamedDrafts) {
  const auto draft_and_raise = [&](int signal) {
    std::signal(signal, SIG_DFL);
    std::signal(SIGQUIT, SIG_IGN);
    remove_drafts_on_signals();
    DraftName made(path);
    DraftName linked(path);
    if (linked.adopt("/proc/self/fd/" + std::to_string(made.create())) != 0) return;
    std::raise(SIGQUIT);
    if (folder.file_count() == 2) std::raise(signal);
  };
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    EXPECT_EXIT(draft_and_raise(signal), ::testing::KilledBySignal(signal), "");
    EXPECT_EQ(folder.file_count(), 0);
  }
}

TEST_F(OutputFileTest, KeepsTheEarlierFileWhenAWriteFails) {
  folder.write("out", "old");
  const auto write_past_a_limit = [&] {
    const testing::FileSizeLimit full_disk(4096);
    try {
      write_whole(path, std::string(5000, 'x'));
    } catch (const InputError& error) {
      std::fputs(error.what(), stderr);
      _exit(2);
    }
  };
  EXPECT_EXIT(write_past_a_limit(), ::testing::ExitedWithCode(2), "cannot write '.*/out': File too large");
  EXPECT_EQ(folder.read("out"), "old");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(OutputFileTest, ReplacesALinksTargetAndKeepsItsPermissions) {
  constexpr fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  folder.write("target", "older and longer");
  fs::permissions(folder.path("target"), owner_only);
  fs::create_symlink("target", path);
  write_whole(path, "new");
  EXPECT_TRUE(fs::is_symlink(path));
  EXPECT_EQ(folder.read("target"), "new");
  EXPECT_EQ(fs::status(path).permissions(), owner_only);
}

TEST_F(OutputFileTest, WritesIntoAPipeInPlace) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  write_whole(path, "abc");
  std::string text(3, ' ');
  EXPECT_EQ(read(reader, text.data(), text.size()), 3);
  close(reader);
  EXPECT_EQ(text, "abc");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(OutputFileTest, TakesADashForStandardOutput) {
  ::testing::internal::CaptureStdout();
  write_whole("-", "abc");
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "abc");
}

TEST_F(OutputFileTest, AppendsThroughADescriptorThatAppends) {
  folder.write("log", "earlier");
  const int log = open(folder.path("log").c_str(), O_WRONLY | O_APPEND);
  const std::string name = "/dev/fd/" + std::to_string(log);
  fs::create_symlink(name, path);
  write_whole(name, ", by name");
  write_whole(path, ", by link");
  close(log);
  EXPECT_EQ(folder.read("log"), "earlier, by name, by link");
}

TEST_F(OutputFileTest, TwoOutputsMustBeTwoFiles) {
  fs::create_symlink("out", folder.path("link"));
  const auto require_separate = [](const std::string& one, const std::string& other) {
    require_separate_files({{"--one", one, Access::result}, {"--other", other, Access::result}});
  };
  EXPECT_THROW(require_separate(path, folder.path("./out")), InputError);
  EXPECT_THROW(require_separate(path, folder.path("link")), InputError);
  EXPECT_THROW(require_separate("-", "/dev/stdout"), InputError);
  EXPECT_NO_THROW(require_separate("/dev/null", "/dev/null"));
  EXPECT_NO_THROW(require_separate(path, folder.path("other")));
}

TEST_F(OutputFileTest, RefusesAnImpossibleNameAtOnce) {
  folder.write("file", "");
  fs::create_symlink("loop", folder.path("loop"));
  const std::pair<std::string, std::string> cases[] = {{folder.path("none/out"), "No such file or directory"},
                                                       {folder.path("file/out"), "Not a directory"},
                                                       {folder.path("."), "Is a directory"},
                                                       {folder.path("loop"), "Too many levels of symbolic links"},
                                                       {folder.path(std::string(300, 'x')), "File name too long"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { OutputFile file(refused.first); },
                ::testing::ThrowsMessage<InputError>("cannot write '" + refused.first + "': " + refused.second));
  }
  EXPECT_THROW(OutputFile(""), InputError);
}

}  // namespace
}  // namespace weft::workloads
