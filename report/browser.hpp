#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/scheduler/process.hpp"

namespace spikestudy::report {

/// Returns the program that the environment variable CHROMIUM names, or else a Chromium-based browser on PATH. Throws
/// InputError if there is none.
std::filesystem::path find_browser();

/// One page of a headless Chromium that has an empty profile and no network access. It is controlled with the DevTools
/// protocol through inherited descriptors, so it listens on no port. All functions throw std::runtime_error if the
/// browser exits, reports an error, or does not reply within the timeout.
class Browser {
 public:
  /// `timeout_s` applies to each command.
  Browser(std::filesystem::path program, double timeout_s);
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  void load_html(const std::string& html);
  /// Evaluates a JavaScript expression and returns its value, after awaiting it if it is a promise.
  Json evaluate_script(const std::string& expression);
  /// Returns the bytes of the page as a PDF. The paper size and margins are those of the page's style sheet.
  std::string print_pdf();

 private:
  using Deadline = std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>>;

  void start_process();
  void release_resources();
  Json send_command(const std::string& method, const Json& parameters);
  void wait_for_socket(short events, Deadline deadline) const;
  Json receive_message(Deadline deadline);
  [[noreturn]] void throw_exit_error();

  std::filesystem::path program_;
  double timeout_s_;
  std::filesystem::path temporary_directory_;
  int socket_ = -1;
  std::unique_ptr<ChildProcess> process_;
  std::string receive_buffer_;
  std::string session_id_;
  int command_id_ = 0;
};

}  // namespace spikestudy::report
