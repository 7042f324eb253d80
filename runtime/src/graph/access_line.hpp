#pragma once

// For each stretch of a line of addresses, the last access that wrote it and those that have read it since.
//
// The stretches form a treap. A write replaces all that it covers by one, and so pays for their making. A read may
// cover a million and leave them as they are, so it works on whole subtrees: it tags them with its token, and takes
// their writers from a summary. Lists of tokens stay short, since a long one is joined into a single token. So an
// access takes logarithmic time, and names logarithmically many others.
//
// `Order` says what a token is:
//
//   Order::Token           an integer
//   order.is_over(token)   nothing need come after it any more; true of zero
//   order.join(tokens)     a token that comes after all of them

#include "graph/block_pool.hpp"
#include "platform/step_count.hpp"
#include "platform/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

namespace weft::detail {

struct Interval {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

/// What the lines of one map share.
struct LineStore {
  BlockPool& memory;  ///< It goes with the map.
  std::size_t stretches = 0;
  bool is_closing = false;  ///< So no stretch need be given back.
};

template <class Order>
class AccessLine {
 public:
  using Token = Order::Token;
  using Tokens = std::vector<Token>;

  AccessLine(Order& order, LineStore& store) noexcept : order_(order), store_(store) {}
  AccessLine(const AccessLine& other)
      : order_(other.order_), store_(other.store_), root_(clone(other.root_)), is_tagged_(other.is_tagged_) {}
  AccessLine& operator=(const AccessLine&) = delete;
  ~AccessLine() {
    store_.stretches -= size_;
    if (store_.is_closing) std::ignore = root_.release();
  }

  [[nodiscard]] bool empty() const noexcept { return !root_; }
  /// Up to here, all is as it is at `address`.
  [[nodiscard]] std::uintptr_t end_of_stretch(std::uintptr_t address) noexcept { return around(address).end; }

  /// Adds the accesses that one of `range` must come after. Some may be there twice.
  void add_conflicts(Interval range, bool writes, Tokens& found) {
    Stretch* same = exactly(range);
    same != nullptr ? add_own(*same, writes, found) : add_conflicts_in_tree(range, writes, found);
  }

  void add_read(Interval range, Token token) {
    Stretch* same = exactly(range);
    same != nullptr ? add_reader(*same, token) : add_read_in_tree(range, token);
  }

  /// With a default token it forgets the range.
  void add_write(Interval range, Token token) {
    Stretch* written = exactly(range);
    if (written == nullptr) written = &merge_into_one(range);
    written->writer = token;
    written->readers.clear();
  }

  void for_each_token(const auto& visit) {
    for_all(root_.get(), [&](const Stretch& one) {
      visit(one.writer);
      std::ranges::for_each(one.readers, visit);
      std::ranges::for_each(one.tags, visit);
      if (one.writers) std::ranges::for_each(*one.writers, visit);
    });
  }

  /// Forgets the accesses that are over.
  void sweep() {
    std::vector<Tree> kept;
    kept.reserve(size_);
    flatten(std::move(root_), kept);
    is_tagged_ = false;
    ++removals_;
    for (std::uintptr_t end = UINTPTR_MAX; !kept.empty(); kept.pop_back()) {
      kept.back()->end = std::exchange(end, kept.back()->begin);
      root_ = merge(std::move(kept.back()), std::move(root_));
    }
  }

 private:
  struct Stretch;
  struct GiveBack {
    void operator()(Stretch* stretch) const noexcept { stretch->readers.get_allocator().delete_object(stretch); }
  };
  using Tree = std::unique_ptr<Stretch, GiveBack>;
  using List = std::pmr::vector<Token>;

  /// They lie end to end, from the first to the last address.
  struct Stretch {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    Tree left{};
    Tree right{};
    Token writer{};
    List readers;
    List tags;                      ///< More readers, of every stretch in its subtree.
    std::optional<List> writers{};  ///< Of its subtree, if they have been asked for since it changed.

    [[nodiscard]] std::uint64_t rank() const noexcept { return scrambled(begin); }
  };

  struct Recent {
    Stretch* stretch = nullptr;
    std::uint64_t removals = 0;  ///< It is valid while `removals_` is the same.
  };

  struct Place {
    Stretch* stretch = nullptr;  ///< Null before the first.
    std::uintptr_t end = UINTPTR_MAX;
  };

  /// Which ends of a subtree are known to lie within a range.
  struct Within {
    bool first = false;
    bool last = false;
  };

  /// The top bits of its multiples spread evenly spaced addresses evenly.
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

  [[nodiscard]] static std::uint64_t scrambled(std::uint64_t bits) noexcept {
    bits *= golden_ratio;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return bits ^ bits >> 32;
  }

  [[nodiscard]] Place around(std::uintptr_t address) noexcept {
    // An access to a new region asks several times about the same stretch.
    if (Stretch* last = last_found_.stretch;
        last_found_.removals == removals_ && address >= last->begin && address < last->end) {
      return {last, last->end};
    }
    if (Stretch* known = recent_at(address)) {
      last_found_ = {known, removals_};
      return {known, known->end};
    }
    Place place;
    for (Stretch* next = root_.get(); next != nullptr;) {
      count_step();
      if (address < next->begin) {
        place.end = next->begin;
        next = next->left.get();
      } else if (address < next->end) {
        last_found_ = {next, removals_};
        return {next, next->end};
      } else {
        next = next->right.get();
      }
    }
    return place;
  }

  /// Most programs name the same regions again and again. Unless there are tags or summaries to keep right, such a
  /// stretch can be used without its ancestors, and a hash table finds it.
  [[nodiscard]] Stretch* exactly(Interval range) {
    if (is_tagged_) return nullptr;
    Stretch* stretch = recent_at(range.begin);
    if (stretch == nullptr) stretch = look_up(range.begin);
    return stretch != nullptr && stretch->end == range.end ? stretch : nullptr;
  }
  [[nodiscard, gnu::noinline]] Stretch* look_up(std::uintptr_t begin) {
    Stretch* stretch = around(begin).stretch;
    if (stretch == nullptr || stretch->begin != begin) return nullptr;
    remember(*stretch);
    return stretch;
  }
  [[nodiscard]] Recent& recent_of(std::uintptr_t begin) noexcept {
    return recent_[begin * golden_ratio >> recent_shift_];
  }
  [[nodiscard]] Stretch* recent_at(std::uintptr_t begin) noexcept {
    if (recent_.empty()) return nullptr;
    const Recent& recent = recent_of(begin);
    return recent.removals == removals_ && recent.stretch->begin == begin ? recent.stretch : nullptr;
  }
  void remember(Stretch& stretch) {
    if (recent_.size() < 2 * size_) {
      const auto earlier =
          std::exchange(recent_, std::pmr::vector<Recent>(std::bit_ceil(4 * size_ + 12), &store_.memory));
      recent_shift_ = std::countl_zero(std::uint64_t{recent_.size() - 1});
      for (const Recent& recent : earlier) {
        if (recent.removals == removals_) recent_of(recent.stretch->begin) = recent;
      }
    }
    recent_of(stretch.begin) = {&stretch, removals_};
  }

  void add_unless_over(Token token, Tokens& found) {
    if (!order_.is_over(token)) found.push_back(token);
  }
  void add_own(Stretch& stretch, bool writes, Tokens& found) {
    add_unless_over(stretch.writer, found);
    if (!writes || stretch.readers.empty()) return;
    for (Token reader : shortened(stretch.readers, tuning::most_unjoined)) add_unless_over(reader, found);
  }

  [[gnu::noinline]] void add_conflicts_in_tree(Interval range, bool writes, Tokens& found) {
    const auto add = [&](Token token) { add_unless_over(token, found); };
    const auto add_one = [&](Stretch& one) { add_own(one, writes, found); };
    const auto add_subtree = [&](Stretch& top) {
      if (!writes) return static_cast<void>(std::ranges::for_each(writers_under(top), add));
      for_all(&top, [&](Stretch& one) {
        add_one(one);
        std::ranges::for_each(one.tags, add);
      });
    };
    if (Stretch* first = around(range.begin).stretch) {
      if (!is_tagged_ && range.end <= first->end) return add_one(*first);
      range.begin = first->begin;
    }
    for_range(root_.get(), range, writes, {}, add_one, add_subtree);
  }

  [[gnu::noinline]] void add_read_in_tree(Interval range, Token token) {
    cut(range.begin);
    cut(range.end);
    if (Stretch* same = exactly(range)) return add_reader(*same, token);
    const auto tag = [&](Stretch& top) {
      is_tagged_ = true;
      add_to(top.tags, token);
    };
    for_range(root_.get(), range, false, {}, [&](Stretch& one) { add_reader(one, token); }, tag);
  }

  /// For tags and summaries.
  void add_to(List& tokens, Token token) {
    if (order_.is_over(token)) return;
    if (std::ranges::find(tokens, token) != tokens.end()) return;
    tokens.push_back(token);
    shortened(tokens, tuning::most_in_summary);
  }
  /// They are joined only once something is to come after them, which for most data is never.
  void add_reader(Stretch& stretch, Token token) {
    List& readers = stretch.readers;
    if (readers.size() == readers.capacity()) make_room(readers);
    readers.push_back(token);
  }
  [[gnu::noinline]] void make_room(List& readers) {
    if (readers.size() >= tuning::most_unjoined) drop_what_is_over(readers);
    readers.reserve(std::max(4 * readers.size(), tuning::most_in_summary));
  }
  [[gnu::noinline]] const List& shortened(List& tokens, std::size_t most) {
    if (tokens.size() <= most) return tokens;
    drop_what_is_over(tokens);
    if (2 * tokens.size() > most) tokens.assign(1, order_.join(tokens));
    return tokens;
  }
  void drop_what_is_over(List& tokens) noexcept {
    std::erase_if(tokens, [&](Token token) { return order_.is_over(token); });
  }

  /// Hands the tags down one level.
  void untag(Stretch& stretch) {
    count_step();
    if (!stretch.tags.empty()) hand_tags_down(stretch);
  }
  [[gnu::noinline]] void hand_tags_down(Stretch& stretch) {
    for (Token token : stretch.tags) {
      add_reader(stretch, token);
      if (stretch.left) add_to(stretch.left->tags, token);
      if (stretch.right) add_to(stretch.right->tags, token);
    }
    stretch.tags.clear();
  }
  void prepare_change(Stretch& stretch) {
    if (!is_tagged_) return count_step();
    untag(stretch);
    stretch.writers.reset();
  }

  const List& writers_under(Stretch& top) {
    if (top.writers) return *top.writers;
    count_step();
    is_tagged_ = true;
    List writers = list();
    add_to(writers, top.writer);
    for (Stretch* child : {top.left.get(), top.right.get()}) {
      if (child == nullptr) continue;
      for (Token token : writers_under(*child)) add_to(writers, token);
    }
    return top.writers.emplace(std::move(writers));
  }

  template <class Visit>
  static void for_all(Stretch* top, const Visit& visit) {
    for (; top != nullptr; top = top->right.get()) {
      count_step();
      visit(*top);
      for_all(top->left.get(), visit);
    }
  }

  /// Covers the stretches that begin in `range` with logarithmically many single ones and subtrees.
  template <class One, class Subtree>
  void for_range(Stretch* top, Interval range, bool untags, Within within, const One& one, const Subtree& subtree) {
    if (top == nullptr) return;
    if (within.first && within.last) return subtree(*top);
    count_step();
    if (untags) untag(*top);
    const bool is_inside = top->begin >= range.begin && top->begin < range.end;
    if (is_inside) one(*top);
    if (top->begin > range.begin) for_range(top->left.get(), range, untags, {within.first, is_inside}, one, subtree);
    if (top->end < range.end) for_range(top->right.get(), range, untags, {is_inside, within.last}, one, subtree);
  }

  /// Into the stretches that begin before `address`, and the others.
  [[nodiscard]] std::pair<Tree, Tree> split(Tree top, std::uintptr_t address) {
    if (!top) return {};
    prepare_change(*top);
    if (top->begin < address) {
      auto [before, after] = split(std::move(top->right), address);
      top->right = std::move(before);
      return {std::move(top), std::move(after)};
    }
    auto [before, after] = split(std::move(top->left), address);
    top->left = std::move(after);
    return {std::move(before), std::move(top)};
  }

  [[nodiscard]] Tree merge(Tree before, Tree after) {
    if (!before || !after) return before ? std::move(before) : std::move(after);
    if (before->rank() > after->rank()) {
      prepare_change(*before);
      before->right = merge(std::move(before->right), std::move(after));
      return before;
    }
    prepare_change(*after);
    after->left = merge(std::move(before), std::move(after->left));
    return after;
  }

  /// Makes a stretch begin at `address`.
  void cut(std::uintptr_t address) {
    const auto [earlier, end] = around(address);
    if (earlier != nullptr && earlier->begin == address) return;
    Tree added = make(address, end);
    Tree* link = &root_;
    for (; *link && (*link)->rank() > added->rank();
         link = address < (*link)->begin ? &(*link)->left : &(*link)->right) {
      prepare_change(**link);
    }
    std::tie(added->left, added->right) = split(std::move(*link), address);
    if (earlier != nullptr) {
      // It lay on the way here, so it has all its readers itself.
      earlier->end = address;
      added->writer = earlier->writer;
      added->readers = shortened(earlier->readers, tuning::most_unjoined);
    }
    *link = std::move(added);
    remember(**link);
  }

  /// Returns a stretch for just `range`, with no tag or summary above it.
  [[nodiscard, gnu::noinline]] Stretch& merge_into_one(Interval range) {
    cut(range.begin);
    cut(range.end);
    const auto [first, end] = around(range.begin);
    if (end == range.end && !is_tagged_) return *first;
    if (end != range.end) {
      auto [before, rest] = split(std::move(root_), range.begin + 1);
      auto [covered, after] = split(std::move(rest), range.end);
      for_all(covered.get(), [&](const Stretch& /*stretch*/) { count_removed(); });
      ++removals_;
      root_ = merge(std::move(before), std::move(after));
    }
    for (Stretch* next = root_.get();; next = (range.begin < next->begin ? next->left : next->right).get()) {
      prepare_change(*next);
      if (next->begin != range.begin) continue;
      next->end = range.end;
      return *next;
    }
  }

  /// Of blank stretches in a row it keeps the first, unless that is the first of all.
  void flatten(Tree top, std::vector<Tree>& kept) {
    const auto is_blank = [](const Stretch& one) { return one.writer == 0 && one.readers.empty(); };
    while (top) {
      prepare_change(*top);
      flatten(std::move(top->left), kept);
      Tree right = std::move(top->right);
      if (order_.is_over(top->writer)) top->writer = {};
      drop_what_is_over(top->readers);
      if (is_blank(*top) && (kept.empty() || is_blank(*kept.back()))) {
        count_removed();
      } else {
        kept.push_back(std::move(top));
      }
      top = std::move(right);
    }
  }

  [[nodiscard]] Tree clone(const Tree& top) {
    if (!top) return nullptr;
    Tree copy = make(top->begin, top->end);
    copy->left = clone(top->left);
    copy->right = clone(top->right);
    copy->writer = top->writer;
    copy->readers = top->readers;
    copy->tags = top->tags;
    return copy;
  }
  [[nodiscard]] Tree make(std::uintptr_t begin, std::uintptr_t end) {
    count_step();
    void* room = store_.memory.allocate(sizeof(Stretch), alignof(Stretch));
    ++size_;
    ++store_.stretches;
    return Tree(::new (room) Stretch{.begin = begin, .end = end, .readers = list(), .tags = list()});
  }
  [[nodiscard]] List list() const noexcept { return List(&store_.memory); }
  void count_removed() noexcept {
    --size_;
    --store_.stretches;
  }

  Order& order_;
  LineStore& store_;
  std::size_t size_ = 0;
  Tree root_;
  bool is_tagged_ = false;  ///< There may be tags or summaries.
  std::pmr::vector<Recent> recent_{&store_.memory};
  Recent last_found_;
  int recent_shift_ = 0;
  std::uint64_t removals_ = 1;
};

}  // namespace weft::detail
