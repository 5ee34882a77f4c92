#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace spikestudy::test {

/// Calls `check` once for each instruction set that the CPU supports and the kernel is compiled for.
template <class Check>
void run_on_all_simd_targets(const Check& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace spikestudy::test
