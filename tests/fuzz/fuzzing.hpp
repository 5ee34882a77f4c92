#pragma once

// Every input must either be read or be rejected with InputError. Each fuzz target defines make_seed_inputs() and
// test_input().

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "spikestudy/readers/recording.hpp"

namespace spikestudy::fuzz {

/// Writes `bytes` to the file `name` in $TMPDIR, which scripts/fuzz creates for each process. Returns its path.
std::filesystem::path write_temporary_file(const std::string& name, std::string_view bytes);

/// Runs all the read operations that `inspect`, planning and jobs perform on `file`.
void run_all_readers(const std::filesystem::path& file, const ReadOptions& options = {});

/// Returns valid inputs, which are written to the directory $FUZZ_SEEDS at startup.
std::vector<std::string> make_seed_inputs();
void test_input(std::string_view bytes);

}  // namespace spikestudy::fuzz
