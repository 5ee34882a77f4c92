#include "browser.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "packing.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"

namespace spikestudy::report {
namespace {

constexpr std::array browser_names{"chromium", "chromium-browser", "google-chrome",        "google-chrome-stable",
                                   "chrome",   "microsoft-edge",   "chrome-headless-shell"};
constexpr std::string_view browser_log_name = "browser.log";

bool is_executable_file(const std::filesystem::path& file) {
  std::error_code error;
  return std::filesystem::is_regular_file(file, error) && access(file.c_str(), X_OK) == 0;
}

/// Returns an empty path if `name` is not found. As in a shell, a name with a slash is not searched for on PATH.
std::filesystem::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_executable_file(name) ? name : "";
  const char* search_path = std::getenv("PATH");
  std::istringstream directories(search_path != nullptr ? search_path : "");
  for (std::string directory; std::getline(directories, directory, ':');) {
    if (auto file = std::filesystem::path(directory) / name; !directory.empty() && is_executable_file(file))
      return file;
  }
  return {};
}

std::vector<std::string> make_browser_command(const std::filesystem::path& program,
                                              const std::filesystem::path& profile_directory) {
  std::vector<std::string> command{program,
                                   "--headless",
                                   "--remote-debugging-pipe",
                                   "--user-data-dir=" + profile_directory.string(),
                                   "--no-first-run",
                                   "--disable-gpu",
                                   "--disable-dev-shm-usage",
                                   "--disable-extensions",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-quic",
                                   "--disable-sync",
                                   "--no-proxy-server",
                                   "--host-resolver-rules=MAP * ~NOTFOUND",
                                   "--password-store=basic",
                                   "--font-render-hinting=none",
                                   "--force-color-profile=srgb"};
  // Chromium does not start as root with its sandbox.
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  command.emplace_back("about:blank");
  return command;
}

/// Chromium's crash handler writes to XDG_CONFIG_HOME, whose default may be read-only on a compute node.
std::vector<std::string> make_browser_environment(const std::filesystem::path& config_directory) {
  const std::string prefix = "XDG_CONFIG_HOME=";
  std::vector environment{prefix + config_directory.string()};
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (!std::string_view(*entry).starts_with(prefix)) environment.emplace_back(*entry);
  return environment;
}

void wait_for_exit(ChildProcess& process) {
  constexpr int max_poll_count = 200;
  for (int i = 0; i < max_poll_count && !process.has_exited(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace

std::filesystem::path find_browser() {
  if (const char* name = std::getenv("CHROMIUM"); name != nullptr && *name != '\0') {
    if (auto program = find_program(name); !program.empty()) return program;
    throw InputError("CHROMIUM", fmt::format(R"("{}" is not an executable file)", name));
  }
  for (const char* name : browser_names)
    if (auto program = find_program(name); !program.empty()) return program;
  throw InputError("PATH", fmt::format("has none of {}. Figure files and PDFs need one of these browsers: install it, "
                                       "or set CHROMIUM to its path. The HTML report needs none",
                                       fmt::join(browser_names, ", ")));
}

Browser::Browser(std::filesystem::path program, double timeout_s)
    : program_(std::move(program)), timeout_s_(timeout_s) {
  try {
    start_process();
    const auto target = send_command("Target.createTarget", {{"url", "about:blank"}});
    session_id_ =
        send_command("Target.attachToTarget", {{"targetId", target.at("targetId")}, {"flatten", true}}).at("sessionId");
    send_command("Inspector.enable", Json::object());
  } catch (...) {
    release_resources();
    throw;
  }
}

Browser::~Browser() { release_resources(); }

void Browser::start_process() {
  auto directory = (std::filesystem::temp_directory_path() / "spikestudy-browser-XXXXXX").string();
  if (mkdtemp(directory.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot create " + directory);
  temporary_directory_ = directory;
  const auto log_path = temporary_directory_ / browser_log_name;

  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot create a socket pair for the browser");
  socket_ = sockets[0];
  const auto redirect_descriptors = [&] {
    // Chromium reads commands from descriptor 3 and writes replies to descriptor 4.
    const int child_socket = fcntl(sockets[1], F_DUPFD_CLOEXEC, 5);
    const int log_descriptor = open(log_path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) dup2(log_descriptor, descriptor);
    for (const int descriptor : {3, 4}) dup2(child_socket, descriptor);
  };
  try {
    process_ = std::make_unique<ChildProcess>(make_browser_command(program_, temporary_directory_ / "profile"),
                                              make_browser_environment(temporary_directory_), redirect_descriptors);
  } catch (...) {
    close(sockets[1]);
    throw;
  }
  close(sockets[1]);
}

void Browser::release_resources() {
  // Chromium exits, and ends its child processes, when its input is closed.
  if (socket_ >= 0) close(socket_);
  if (process_) wait_for_exit(*process_);
  process_.reset();
  std::error_code error;
  std::filesystem::remove_all(temporary_directory_, error);
}

void Browser::throw_exit_error() {
  constexpr std::size_t max_log_length = 1000;
  wait_for_exit(*process_);
  const auto exit_description = process_->terminate();
  auto log = read_file(temporary_directory_ / browser_log_name);
  log.erase(log.find_last_not_of('\n') + 1);
  log.erase(0, log.size() - std::min(log.size(), max_log_length));
  throw std::runtime_error(fmt::format("the browser {} {}{}{}", program_.string(), exit_description,
                                       log.empty() ? "" : ". Its output ends with:\n", log));
}

void Browser::wait_for_socket(short events, Deadline deadline) const {
  constexpr int poll_interval_ms = 100;
  for (pollfd request{socket_, events, 0}; std::chrono::steady_clock::now() < deadline;)
    if (poll(&request, 1, poll_interval_ms) > 0) return;
  throw std::runtime_error(fmt::format("the browser {} did not reply within {} s; increase --timeout-s if it is slow",
                                       program_.string(), timeout_s_));
}

Json Browser::receive_message(Deadline deadline) {
  auto length = receive_buffer_.find('\0');
  while (length == std::string::npos) {
    wait_for_socket(POLLIN, deadline);
    std::array<char, 65536> chunk{};
    const auto byte_count = recv(socket_, chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (byte_count <= 0) throw_exit_error();
    const auto previous_size = receive_buffer_.size();
    receive_buffer_.append(chunk.data(), static_cast<std::size_t>(byte_count));
    length = receive_buffer_.find('\0', previous_size);
  }
  auto message = Json::parse(std::string_view(receive_buffer_).substr(0, length));
  receive_buffer_.erase(0, length + 1);
  return message;
}

Json Browser::send_command(const std::string& method, const Json& parameters) {
  const Deadline deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s_);
  Json command{{"id", ++command_id_}, {"method", method}, {"params", parameters}};
  if (!session_id_.empty()) command["sessionId"] = session_id_;
  const auto text = command.dump() + '\0';
  for (std::string_view remaining = text; !remaining.empty();) {
    wait_for_socket(POLLOUT, deadline);
    const auto byte_count = send(socket_, remaining.data(), remaining.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (byte_count < 0) throw_exit_error();
    remaining.remove_prefix(static_cast<std::size_t>(byte_count));
  }
  while (true) {
    auto message = receive_message(deadline);
    if (message.value("method", "") == "Inspector.targetCrashed") {
      throw std::runtime_error(
          fmt::format("the page crashed in the browser {}, possibly because it ran out of memory", program_.string()));
    }
    if (message.value("id", 0) != command_id_) continue;
    if (!message.contains("error")) return std::move(message.at("result"));
    throw std::runtime_error(fmt::format("{} failed in the browser {}: {}", method, program_.string(),
                                         message.at("error").value("message", "")));
  }
}

void Browser::load_html(const std::string& html) {
  // A file would not do, because a browser that is installed as a snap has a private /tmp.
  const auto frame_id = send_command("Page.getFrameTree", Json::object()).at("frameTree").at("frame").at("id");
  send_command("Page.setDocumentContent", {{"frameId", frame_id}, {"html", html}});
  evaluate_script("document.readyState === 'complete' || new Promise((resolve) => (onload = () => resolve()))");
}

Json Browser::evaluate_script(const std::string& expression) {
  auto reply =
      send_command("Runtime.evaluate", {{"expression", expression}, {"awaitPromise", true}, {"returnByValue", true}});
  if (!reply.contains("exceptionDetails")) return std::move(reply.at("result")["value"]);
  const auto description =
      reply.value("/exceptionDetails/exception/description"_json_pointer, std::string("unknown error"));
  throw std::runtime_error("the report's page failed: " + description.substr(0, description.find('\n')));
}

std::string Browser::print_pdf() {
  const auto stream = send_command("Page.printToPDF", {{"preferCSSPageSize", true},
                                                       {"printBackground", true},
                                                       {"generateTaggedPDF", true},
                                                       {"generateDocumentOutline", true},
                                                       {"transferMode", "ReturnAsStream"}})
                          .at("stream");
  std::string pdf;
  while (true) {
    const auto chunk = send_command("IO.read", {{"handle", stream}});
    const auto& data = chunk.at("data").get_ref<const std::string&>();
    pdf += chunk.value("base64Encoded", false) ? decode_base64(data) : data;
    if (chunk.at("eof")) return pdf;
  }
}

}  // namespace spikestudy::report
