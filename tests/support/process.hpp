#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "support/files.hpp"

namespace spikestudy::test {

struct ProcessResult {
  int exit_code = 0;  ///< The exit code, or 128 plus the number of the signal that terminated the process.
  std::string stdout_text;
  std::string stderr_text;
};

/// A child process whose stdout and stderr are captured. The destructor kills it if it is still running.
class Process {
 public:
  /// `command[0]` is looked up on PATH.
  explicit Process(std::vector<std::string> command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t get_pid() const { return pid_; }
  ProcessResult wait();

 private:
  TemporaryDirectory output_directory_;
  pid_t pid_ = 0;
  bool is_running_ = true;
};

/// Returns the path of the built `spikestudy` executable.
std::string get_program_path();

/// Runs `spikestudy` with `arguments` and waits for it to exit.
ProcessResult run_program(std::vector<std::string> arguments);

}  // namespace spikestudy::test
