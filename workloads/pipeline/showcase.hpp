#pragma once

// The rows time the manual's example itself, so that what a reader copies is what was measured.

#include "../../docs/examples/pipeline/pipeline.hpp"
