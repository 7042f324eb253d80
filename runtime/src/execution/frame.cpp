#include "execution/frame.hpp"

#include "platform/step_count.hpp"

namespace weft::detail {

std::string describe(const Frame& frame) {
  const Frame* root = frame.loop.root;
  if (root == nullptr) return describe(*frame.loop.node.get());
  return describe(root->name != nullptr ? root->name.get() : "", root->where, Kind::blocking);
}

FrameStack::FrameStack(Lane& lane) : lane_(lane) {
  add_block();
  top_ = bottom_ = blocks_.front().get();
  oldest_ = bottom_->inner;
  sole_origin_ = &bottom_->own_origin;
}

void FrameStack::add_block() {
  Frame* outer = blocks_.empty() ? nullptr : &blocks_.back()[tuning::frames_per_block - 1];
  Frame* block = blocks_.emplace_back(std::make_unique<Frame[]>(tuning::frames_per_block)).get();
  for (Frame& frame : std::span(block, tuning::frames_per_block)) {
    frame.lane = &lane_;
    frame.origin = &frame.own_origin;
    frame.outer = outer;
    if (outer != nullptr) outer->inner = &frame;
    outer = &frame;
  }
}

bool FrameStack::grow() noexcept {
  try {
    add_block();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

bool FrameStack::find_oldest() noexcept {
  Frame* frame = oldest_->use != Frame::Use::none ? oldest_ : top_;
  for (; frame != top_ && frame->left.load(relaxed) == 0; frame = frame->inner) count_step();
  if (frame != oldest_) oldest_ = frame;
  return frame != top_;
}

void FrameStack::skip_emptied(Frame& frame, std::size_t remaining) noexcept {
  Frame* oldest = oldest_;
  const Frame* before = oldest;
  for (; oldest != &frame && oldest->left.load(relaxed) == 0; oldest = oldest->inner) count_step();
  if (oldest == &frame && remaining == 0 && frame.inner != nullptr) oldest = frame.inner;
  if (oldest != before) oldest_ = oldest;
}

}  // namespace weft::detail
