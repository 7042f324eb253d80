#pragma once

// Every constant that trades one speed for another, with its reason. No result depends on them, except for those
// that split a reduction.

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace weft::detail::tuning {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

// Idle threads.

/// A thread that has worked spins up to this many budgets longer: a long launch has a long tail, and a wake-up would
/// delay the next one.
inline constexpr int most_budgets_earned = 10;
/// A lock is held for nanoseconds. After this many pauses its holder has probably lost its core.
inline constexpr unsigned pauses_before_yield = 128;
/// Each thread that finds work wakes up to this many more, so a sleeping pool wakes as a tree.
inline constexpr std::size_t wake_fan_out = 2;
/// Between two looks at every thread, an idle one glances this often at the few places where work is likeliest.
inline constexpr int glances_per_look = 8;
/// An idle thread keeps its share of an epoch's count this long, since the launcher has to fetch the line back.
inline constexpr nanoseconds credit_hold = 5us;
/// A sleeping wait looks around after this long, and then after twice as long each time. Most waits end sooner, and
/// so never pay for a deadlock proof.
inline constexpr nanoseconds first_nap = 2ms;
inline constexpr nanoseconds longest_nap = 1s;
/// Waits that have left their prerequisites to others must see if those get busy. Between them they look this often.
inline constexpr nanoseconds unfinished_walk_nap = 8ms;
/// After a deadlock proof, the next waits this many times as long as it took.
inline constexpr int pause_per_proof = 8;
/// A borrowed thread goes back to its host after this long with no work: about what it costs to borrow it again.
inline constexpr nanoseconds borrowed_spin = 3us;
/// A thread can offer about this many jobs before the first has come and could offer any itself.
inline constexpr std::size_t offers_per_arrival = 3;

// Spare threads.

/// A task's wait lends its place as soon as every worker is held. Otherwise it does so after this long, in case the
/// others are blocked where weft cannot see.
inline constexpr nanoseconds longest_hold = 50ms;
/// Each has a stack, and a lane that idle threads look into from then on.
inline constexpr std::size_t most_spares = 256;
/// One that is not needed waits this long for the next call before it exits, since that is cheaper than a new thread.
inline constexpr nanoseconds spare_rest = 20ms;

// Ready launches.

/// A theft costs both sides several cache misses, as much as dozens of tasks shorter than `cheap_task`. So a queue of
/// such tasks is robbed only once in `steal_interval`, of up to `largest_steal`, and so is that of
/// a thread that is still launching. Longer tasks spread at once.
inline constexpr nanoseconds cheap_task = 400ns;
inline constexpr nanoseconds steal_interval = 14us;
inline constexpr std::size_t largest_steal = 256;
/// A theft of this many shows a stream of launches, to which an undisturbed launcher matters more than an early start.
/// The next waits twice as long.
inline constexpr std::size_t streaming_steal = 32;
/// A thread times the first task of a theft and one in this many, since the clock costs as much as a cheap task.
inline constexpr std::uint32_t task_timing_period = 32;
/// A worker takes its own newest launch, but this often somebody's oldest work, so that nothing starves. A prime, so
/// that it falls in step with no pattern.
inline constexpr std::uint32_t fairness_period = 61;
/// A chain can grow for ever, so after this many successors a worker looks whether other work waits.
inline constexpr unsigned longest_chain = 64;
/// A wait watches the members of a group up to this size at once. Taking its chance in the queues would save little,
/// and move other threads' launches about.
inline constexpr std::size_t most_members_watched = 64;
/// A join costs about as much as this many edges. So it is made only for such a list, once enough launches have had it
/// that more are likely to.
inline constexpr std::size_t fewest_shared_predecessors = 8;
inline constexpr std::size_t siblings_before_joining = 2;

// Loops.

/// A theft costs about this much in cache misses, so thieves leave a younger join or small nested loop alone.
inline constexpr nanoseconds fork_delay = 1us;
/// They leave any other loop alone for longer, and wait as long after finishing a slice of their own. A short loop that
/// is stolen from has its data in the wrong caches the next time, and is then slow enough to be stolen from again.
inline constexpr nanoseconds slice_grace = 10us;
/// A folded loop is long enough to bear that, and loses more by threads that stand idle.
inline constexpr nanoseconds folded_grace = 2us;
/// A part of a slice that changes threads moves its data twice. So one that its thread will finish within the first of
/// these is left to it, by a thief whose own ended within the second.
inline constexpr nanoseconds worth_stealing = 10us;
inline constexpr nanoseconds steal_patience = 30us;
/// Any thief takes all that is left of a loop that its thread is deep inside, up to this many: in a recursion most
/// tasks are leaves, and worth less than a theft.
inline constexpr std::size_t most_taken_whole = 8;
/// A slice of a short loop is soon followed by the loop's end, and that often by the next loop. A thread watches for
/// just those this long, since turning idle and back would add a tenth to each.
inline constexpr nanoseconds linger = 3us;
/// A loop that takes this long, which is what dealing costs, is dealt out from then on.
inline constexpr nanoseconds worth_dealing = 3500ns;
/// From this length on, a second slice for each thread costs a percent or two.
inline constexpr nanoseconds worth_folding = 30us;
/// A quicker loop has all its data in the threads' own caches. Turning it would only have thieves take other parts each
/// time.
inline constexpr nanoseconds worth_turning = 100us;
/// With fewer tasks than this for each thread, two long ones in a slice are too much for a slow thread, which starts
/// the second before anyone is free to take it. So such a loop has up to this many rounds, and any other has two.
inline constexpr std::size_t fewest_tasks_to_balance = 8;
inline constexpr std::size_t most_rounds = 4;
/// Each takes this many such runs in a row. One may have been interrupted, and the theft that follows slows a short
/// loop's next runs too.
inline constexpr unsigned runs_before_dealing = 4;
inline constexpr unsigned runs_before_folding = 2;
/// A dealt loop with little in a slice is tried alone again after this many runs, and after four times as many each
/// time that this proves a mistake, up to the most. A try moves all its data twice.
inline constexpr unsigned runs_before_undealing = 16;
inline constexpr unsigned most_runs_before_undealing = 4096;
/// Past this, the owner would spend longer on collecting the slices than their threads save.
inline constexpr std::size_t most_slices = 256;
/// Shares change after a few short loops in a row have been timed, once in a period that is prime for the sake of
/// programs that repeat several. They change by a part of each thread's lateness: more would follow noise, and each
/// change moves data.
inline constexpr unsigned runs_per_share_change = 4;
inline constexpr std::uint64_t share_timing_period = 29;
inline constexpr float share_change = 1.0F / 3;
/// They stay as they are while the last thread is within this share of the mean, and one index.
inline constexpr int tolerated_lateness = 16;
/// A thread that ends a loop more than this share after its team's mean is late. It is replaced after this many such
/// loops in a row, since fewer may have been interrupted.
inline constexpr int late_share = 8;
inline constexpr unsigned runs_before_replacing = 3;
/// A recursion has loops of a few tasks whose cost nothing predicts, so a nested loop is dealt only from this size.
inline constexpr std::size_t fewest_nested_dealt = 16;
/// A thread can deal a loop and one inside it.
inline constexpr std::size_t deals_per_lane = 2;
/// A batch grows at most by this factor, so that one cheap index says little about the next.
inline constexpr std::size_t batch_growth = 8;
/// A batch grows to `long_batch`, which bounds how late a stop is noticed. Claiming and timing one costs two percent
/// of that, and nearly a tenth of `short_batch`.
inline constexpr nanoseconds long_batch = 6us;
inline constexpr nanoseconds short_batch = 1500ns;
/// But each thread still gets `Loop::fewest_batches`. That is few for a `run` that was short last time or has older
/// work under it. One that is new or was long gets more, since its cheap tasks may be followed by slow ones, and a
/// batch is not stolen from. A launch gets few once it is trusted to be short, more while others are queued, and else
/// the most.
inline constexpr std::uint8_t batches_if_short = 1;
inline constexpr std::uint8_t batches_if_long = 16;
inline constexpr std::uint8_t fine_batches = 128;
/// A loop that was short this often in a row is trusted to be so again. The first batch of such a `run` takes mostly
/// cache misses, and the second may take this long at that pace.
inline constexpr std::uint8_t runs_before_trusting = 4;
inline constexpr nanoseconds trusted_batch = 200us;
/// Looking for a stop before each task of a batch costs up to 2 ns, which tasks of this length can bear.
inline constexpr nanoseconds watched_task = 100ns;
/// In a shorter loop, reading the clock costs more than batches save.
inline constexpr std::size_t fewest_batched = 32;
/// Batches that have stopped growing are timed once in this many.
inline constexpr unsigned batch_timing_period = 4;
/// Batches and blocks end on multiples of this, which are whole vectors and cache lines of 32-bit elements. A shorter
/// batch is watched too.
inline constexpr std::size_t index_alignment = 16;
/// A thief that may take only some work looks at this many of a thread's unfinished loops.
inline constexpr int most_frames_probed = 4;
/// A thief takes from the best of this many threads that have something for it. Each look costs some cache misses.
inline constexpr int most_frames_compared = 16;
/// Comparing them takes some microseconds, so a thief whose last theft is more recent than this takes the first.
inline constexpr nanoseconds worth_comparing = 15us;
/// Once in this long it takes from the next in turn instead, so that a loop which is never the best gets help.
inline constexpr nanoseconds fair_theft_interval = 2ms;

// Blocks and tiles.

/// Enough to balance an uneven load, and few enough for a body that costs something to start.
inline constexpr std::size_t blocks_per_thread = 32;
/// 64 × 512 floats, read and written, stay in a level 2 cache.
inline constexpr std::size_t widest_tile = 512;
inline constexpr std::size_t tallest_tile = 64;
/// These three and `index_alignment` decide the order of a reduction's sums, so changing them changes float results.
/// The most bounds the partial results that it keeps.
inline constexpr std::size_t fewest_reduction_parts = 128;
inline constexpr std::size_t most_reduction_parts = 1024;
inline constexpr std::size_t indices_per_reduction_part = 1024;

// Flows.

/// More accesses than this are joined into one, which costs a launch and saves an edge each from then on.
inline constexpr std::size_t most_unjoined = 32;
/// The same for the lists of whole subtrees, of which one wide access meets dozens.
inline constexpr std::size_t most_in_summary = 8;
/// A flow's map, like a wait's watches, forgets what has ended whenever it has doubled and grown by this many.
inline constexpr std::size_t fewest_swept = 4096;
/// A flow comes back to a launch this much later, to let go of it. Sooner, it would often meet its worker there.
inline constexpr std::size_t fewest_held_slots = 256;
/// It takes twice as many slots once this share of them was still taken.
inline constexpr std::size_t crowded_share = 4;

// Memory.

/// The launcher frees arrays of up to this many edges itself: workers that did would queue for malloc's lock.
inline constexpr std::size_t most_edges_sent_back = 256;
/// Free nodes move between a thread and the depot in batches of this many, so that its lock is seldom taken.
inline constexpr std::size_t node_batch = 128;
/// A node is often in another core's cache, and making this many launches is time enough to fetch it.
inline constexpr std::size_t node_prefetch_distance = 8;
/// The same for running them.
inline constexpr std::size_t ready_prefetch_distance = 4;
/// A predecessor is fetched later, since its worker may want it back.
inline constexpr std::size_t predecessor_prefetch_distance = 2;
/// A batch and a distance for groups, which are larger and take longer to make.
inline constexpr std::size_t group_batch = 32;
inline constexpr std::size_t group_prefetch_distance = 3;
/// A group that is reused keeps its room for up to this many members.
inline constexpr std::size_t most_members_kept = 64;
/// A thread keeps up to this much of its flows' memory for the next. A larger flow faults in the rest each time.
inline constexpr std::size_t most_map_bytes_kept = std::size_t{2} << 20;
/// A thread's frames are allocated this many at a time, which is deeper than most programs nest.
inline constexpr std::size_t frames_per_block = 64;
/// A wait that has no memory keeps this many prerequisites in view, on its stack. Where more lie side by side, it may
/// need many tries to find the one that can run.
inline constexpr std::size_t sampled_prerequisites = 32;
/// Waits nested less deeply than this do not ask how much stack is left, which is slow the first time.
inline constexpr unsigned waits_before_stack_check = 8;

// GPUs.

/// As many kernels as a GPU runs at once. With more, long kernels could take every place from a chain that has a
/// stream. Each may also carry a library's handle, with its scratch memory.
inline constexpr std::size_t max_streams = 128;
/// Branches of unfinished work only wait on their streams, so they must leave some to launches that can run.
inline constexpr std::size_t max_streams_for_branches = 112;
/// A graph with this many joins in a step can use up the streams by running ahead.
inline constexpr std::uint64_t wide_step = 64;
/// While streams are short, this many joins keep theirs even from launches that could run. With more, the columns of a
/// wide graph would not take turns.
inline constexpr std::size_t streams_always_kept = 64;
/// No join is held back once more than this share of the busy streams runs dry between two polls. The host is then the
/// slower side, and nothing waits long in the hardware queues.
inline constexpr std::size_t dry_share_to_run_ahead = 4;
/// The watcher looks this often for joins that have stayed back for this long. It is longer than nearly any kernel.
inline constexpr nanoseconds stay = 100ms;
/// Callbacks on this many threads hide what weft adds to each, and still reach the device nearly in order.
inline constexpr std::uint8_t callbacks_at_once = 4;
/// The driver takes more from more threads. They are called once this share of the busy streams has run dry, and from
/// the second share on they keep no order.
inline constexpr std::uint8_t most_callbacks_at_once = 10;
inline constexpr std::size_t dry_share_to_hurry = 8;
inline constexpr std::size_t dry_share_for_any_order = 2;
/// But not with this many busy. More would soon use up the streams, and a launch that gets none reaches the hardware
/// queues behind its own graph's later steps.
inline constexpr std::size_t streams_to_calm = 96;
/// Callbacks sleep on the driver's lock, and need a free CPU as they wake. So they get only this part of the CPUs.
inline constexpr std::size_t eighths_for_callbacks = 5;
/// The watcher looks this often for callbacks that do not return. It is many times what a kernel's launch takes.
inline constexpr nanoseconds longest_turn = 100us;
/// The driver blocks a caller at about a thousand queued operations, and a launch makes two or more.
inline constexpr std::size_t max_in_flight_per_stream = 128;
/// A task and a marker cost a third of a kernel's launch, so one of each for this many costs under a percent.
inline constexpr std::size_t longest_train = 64;
/// The watcher does not poll within this of an enqueue, since no kernel ends sooner, unless it has not polled for
/// `longest_poll_yield`.
inline constexpr nanoseconds poll_gap = 3us;
inline constexpr nanoseconds longest_poll_yield = 20us;
/// This many chained enqueues in successive windows are a burst, in which the watcher pauses after a poll for a
/// multiple of what that took.
inline constexpr std::uint32_t shortest_burst = 6;
inline constexpr nanoseconds burst_window = 20us;
inline constexpr int pause_per_poll = 4;
inline constexpr nanoseconds shortest_burst_pause = 100us;
inline constexpr nanoseconds longest_burst_pause = 250us;
/// While the markers of a stream have passed, each that a poll tries lies this many times further on than the last.
inline constexpr std::size_t poll_stride_growth = 4;
/// The watcher's naps are a share of the time since anything happened, so that noticing late costs a kernel a few
/// percent whatever its length. A wake-up can cost 100 µs of CPU time in a virtual machine.
inline constexpr int poll_nap_share = 32;
/// So until a nap would last two spin budgets it saves nothing, and the watcher and the waits spin.
inline constexpr int budgets_for_a_kernel = 2 * poll_nap_share;
inline constexpr nanoseconds shortest_poll_nap = 20us;
inline constexpr nanoseconds longest_poll_nap = 50ms;
/// While every CPU runs tasks it does not spin, and naps at least this long: nobody is free to use its news.
inline constexpr nanoseconds busy_poll_nap = 250us;
/// Workers poll between their tasks meanwhile, at most this often. While they do its naps double, up to about the time
/// slice that it might have to wait for anyway.
inline constexpr nanoseconds worker_poll_interval = 100us;
inline constexpr nanoseconds longest_busy_nap = 4ms;
/// It goes on for this many such naps with nothing to watch, since each wake-up would interrupt a task.
inline constexpr int idle_busy_naps = 3;
/// A turn of a loop on the device holds as many rounds as have this many kernels. More would save a few percent, and
/// each that the last turn skips still costs a microsecond.
inline constexpr std::size_t kernels_per_turn = 16;
/// A staged copy moves chunks that are large enough to fill the link, each copied by several tasks, through enough
/// pinned slots to keep both sides busy.
inline constexpr std::size_t staged_chunk_bytes = std::size_t{4} << 20;
inline constexpr std::size_t staged_task_bytes = std::size_t{256} << 10;
inline constexpr std::size_t staged_slots = 6;

// Messages.

/// MPI may copy a whole message inside one call. Past this size that takes a millisecond, which no worker should lose.
inline constexpr std::size_t heavy_message_bytes = std::size_t{4} << 20;
/// A thread that yields between its looks for work polls this long first, since an answer takes less than a yield.
inline constexpr nanoseconds polling_per_yield = 3us;
/// The naps of the messages' thread are this share of the time since anything happened. The longest keeps a rank that
/// only waits at a percent of a core, even where a wake-up costs 100 µs.
inline constexpr int quiet_per_message_nap = 16;
inline constexpr nanoseconds shortest_message_nap = 20us;
inline constexpr nanoseconds longest_message_nap = 10ms;
/// It naps at least this long while another thread polls or tasks run, and from a nap no longer nobody wakes it.
inline constexpr nanoseconds spared_message_nap = 200us;
/// A larger message may go in pieces, each of which needs a poll on both sides. A poll that took `piece_time` more than
/// an idle one has moved some, and earns this many times its length of spinning.
inline constexpr std::size_t message_piece_bytes = std::size_t{32} << 10;
inline constexpr nanoseconds piece_time = 3us;
inline constexpr int spin_per_piece = 8;

}  // namespace weft::detail::tuning
