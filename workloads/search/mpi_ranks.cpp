// The module that links MPI. MPI's default handler ends the job on any error, so no status is checked here.

#include "search/ranks.hpp"

#include <mpi.h>
#include <sched.h>

#include <array>
#include <list>
#include <utility>

namespace weft::workloads::search {
namespace {

std::vector<int> count_cpu_users(MPI_Comm machine) {
  std::array<cpu_set_t, 8> mask{};  // 8192 CPUs, the most that Linux can be built for.
  sched_getaffinity(0, sizeof mask, mask.data());
  std::vector<int> users(mask.size() * CPU_SETSIZE);
  const auto is_mine = [&](std::size_t cpu) { return CPU_ISSET_S(cpu, sizeof mask, mask.data()); };
  for (std::size_t cpu = 0; cpu < users.size(); ++cpu) users[cpu] = is_mine(cpu) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, users.data(), static_cast<int>(users.size()), MPI_INT, MPI_SUM, machine);

  std::vector<int> of_mine;
  for (std::size_t cpu = 0; cpu < users.size(); ++cpu) {
    if (is_mine(cpu)) of_mine.push_back(users[cpu]);
  }
  return of_mine;
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &placement_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &placement_.size);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &placement_.local_rank);
    MPI_Comm_size(machine, &placement_.local_size);
    placement_.cpu_users = count_cpu_users(machine);
    MPI_Comm_free(&machine);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  // Slurm would leave the other ranks waiting for one that just exits.
  ~MpiRanks() override {
    if (!is_finished_) MPI_Abort(MPI_COMM_WORLD, 1);
  }

  [[nodiscard]] const Placement& placement() const override { return placement_; }

  // A long message moves only while its sender is in MPI. Rank 0 polls all the time, but the others go back to work.
  void send(int receiver, int tag, std::string bytes) override {
    Sending& sending = sendings_.emplace_back(Sending{std::move(bytes)});
    MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, receiver, tag, MPI_COMM_WORLD,
              &sending.request);
    if (placement_.rank != 0) complete_sendings();
  }

  std::optional<Message> try_receive() override {
    sendings_.remove_if([](Sending& sending) {
      int is_sent = 0;
      MPI_Test(&sending.request, &is_sent, MPI_STATUS_IGNORE);
      return is_sent != 0;
    });

    // A probe that finds nothing lets MPI take in what has arrived, so it takes a second to see that.
    int has_come = 0;
    MPI_Status status;
    for (int probes = 0; probes < 2 && has_come == 0; ++probes) {
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, &status);
    }
    if (has_come == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message{status.MPI_SOURCE, status.MPI_TAG, std::string(size, '\0')};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.sender, message.tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  void finish() override {
    complete_sendings();
    MPI_Finalize();
    is_finished_ = true;
  }

 private:
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void complete_sendings() {
    for (Sending& sending : sendings_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
    sendings_.clear();
  }

  Placement placement_;
  std::list<Sending> sendings_;
  bool is_finished_ = false;
};

}  // namespace

extern "C" Ranks* weft_join_mpi_job() { return new MpiRanks; }

}  // namespace weft::workloads::search
