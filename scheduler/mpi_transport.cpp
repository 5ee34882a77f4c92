#include "spikestudy/scheduler/mpi_transport.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/heartbeat.hpp"
#include "spikestudy/scheduler/worker.hpp"

namespace spikestudy {
namespace {

using Seconds = std::chrono::duration<double>;

enum Tag { heartbeat, chunk, last_chunk, shutdown_notice };

/// MPI message sizes are of type int, so large messages are sent in chunks.
constexpr std::size_t chunk_bytes = std::size_t{1} << 22;

// A blocking receive keeps a core busy, and a fixed sleep delays short jobs. Receiving therefore spins briefly, then
// backs off with increasing sleeps.
constexpr double spin_s = 50e-6;
constexpr double min_sleep_s = 20e-6;
constexpr double max_sleep_s = 1e-3;

/// At most this much of the interval between two polls counts toward the heartbeat timeout, so that peers do not time
/// out while this process is busy or suspended.
constexpr double max_poll_gap_s = 0.25;

void set_abort_alarm(double timeout_s) { alarm(static_cast<unsigned>(std::ceil(std::min(timeout_s, 1e6)))); }

void check_launcher(int world_size) {
  for (const char* variable_name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* expected_size = std::getenv(variable_name);
    if (expected_size == nullptr) continue;
    if (expected_size == std::to_string(world_size)) return;
    throw InputError("MPI", fmt::format("the launcher started {} processes, but MPI reports a world size of {}; use "
                                        "the mpirun that spikestudy was built with, or srun --mpi=pmix",
                                        expected_size, world_size));
  }
}

}  // namespace

struct MpiTransport::State {
  struct Transfer {
    std::size_t peer_index;
    int tag;
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;

    bool is_complete() {
      int completion_flag = 0;
      MPI_Test(&request, &completion_flag, MPI_STATUS_IGNORE);
      return completion_flag != 0;
    }
  };
  struct PeerState {
    std::string partial_message;
    double last_received_s = 0;
    bool has_closed = false;
  };

  void start_send(std::size_t peer_index, Tag tag, std::string bytes) {
    auto& transfer = outgoing.emplace_back(Transfer{peer_index, tag, std::move(bytes)});
    MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE,
              rank == 0 ? static_cast<int>(peer_index) + 1 : 0, tag, MPI_COMM_WORLD, &transfer.request);
    if (transfer.is_complete()) outgoing.pop_back();
  }

  void broadcast_tag(Tag tag) {
    const std::scoped_lock lock(mutex);
    for (std::size_t peer_index = 0; peer_index < peers.size(); ++peer_index) start_send(peer_index, tag, "");
  }

  bool start_receiving() {
    int has_message = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_message, &message, &status);
    if (has_message == 0) return false;
    int byte_count = 0;
    MPI_Get_count(&status, MPI_BYTE, &byte_count);
    const std::size_t peer_index = rank == 0 ? status.MPI_SOURCE - 1 : 0;
    peers[peer_index].last_received_s = polling_time_s;
    auto& transfer = incoming.emplace_back(Transfer{peer_index, status.MPI_TAG, std::string(byte_count, '\0')});
    MPI_Imrecv(transfer.bytes.data(), byte_count, MPI_BYTE, &message, &transfer.request);
    return true;
  }

  std::optional<ReceivedMessage> poll() {
    const std::scoped_lock lock(mutex);
    const double now_s = get_monotonic_time_s();
    polling_time_s += std::min(now_s - std::exchange(last_poll_s, now_s), max_poll_gap_s);
    outgoing.remove_if([](Transfer& transfer) { return transfer.is_complete(); });
    while (start_receiving()) last_activity_s = now_s;
    while (!incoming.empty() && incoming.front().is_complete()) {
      auto transfer = std::move(incoming.front());
      incoming.pop_front();
      auto& peer = peers[transfer.peer_index];
      peer.partial_message += transfer.bytes;
      if (transfer.tag == shutdown_notice) peer.has_closed = true;
      if (transfer.tag == last_chunk)
        return ReceivedMessage{transfer.peer_index, std::exchange(peer.partial_message, {})};
    }
    return std::nullopt;
  }

  void check_heartbeat_timeout() const {
    const auto stalest_peer = std::ranges::min_element(
        peers, {}, [](const PeerState& peer) { return std::pair(peer.has_closed, peer.last_received_s); });
    if (stalest_peer == peers.end() || stalest_peer->has_closed) return;
    if (polling_time_s - stalest_peer->last_received_s > heartbeat_timeout_s)
      throw PeerLostError(stalest_peer - peers.begin());
  }

  double heartbeat_timeout_s = 0;
  int rank = 0;
  std::vector<PeerState> peers;
  double last_poll_s = 0;
  double last_activity_s = 0;
  double polling_time_s = 0;
  double last_timeout_check_s = 0;

  std::mutex mutex;  ///< Guards MPI calls and `outgoing`, which the heartbeat thread also uses.
  std::list<Transfer> outgoing;
  std::deque<Transfer> incoming;
  std::jthread heartbeat_thread;
};

MpiTransport::MpiTransport(double heartbeat_timeout_s, std::function<void()> on_heartbeat)
    : state_(std::make_unique<State>()) {
  int thread_support = 0;
  int world_size = 0;
  set_abort_alarm(startup_timeout_factor * heartbeat_timeout_s);
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_support);
  alarm(0);
  if (thread_support < MPI_THREAD_SERIALIZED)
    throw InputError(
        "MPI", "this MPI library does not support MPI_THREAD_SERIALIZED; use one that was built with thread support");
  MPI_Comm_rank(MPI_COMM_WORLD, &state_->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  check_launcher(world_size);

  state_->heartbeat_timeout_s = heartbeat_timeout_s;
  state_->peers.resize(is_master() ? world_size - 1 : 1);
  state_->last_poll_s = get_monotonic_time_s();
  state_->heartbeat_thread = start_heartbeat(std::min(heartbeat_timeout_s / 5, 60.0),
                                             [&state = *state_, on_heartbeat = std::move(on_heartbeat)] {
                                               state.broadcast_tag(heartbeat);
                                               on_heartbeat();
                                             });
}

MpiTransport::~MpiTransport() = default;

bool MpiTransport::is_master() const { return state_->rank == 0; }

std::size_t MpiTransport::get_peer_count() const { return state_->peers.size(); }

void MpiTransport::send(std::size_t peer_index, std::string payload) {
  const std::scoped_lock lock(state_->mutex);
  std::size_t sent_bytes = 0;
  for (; payload.size() - sent_bytes > chunk_bytes; sent_bytes += chunk_bytes)
    state_->start_send(peer_index, chunk, payload.substr(sent_bytes, chunk_bytes));
  state_->start_send(peer_index, last_chunk, std::move(payload.erase(0, sent_bytes)));
  state_->last_activity_s = get_monotonic_time_s();
}

std::optional<Transport::ReceivedMessage> MpiTransport::receive(double timeout_s) {
  for (const double deadline_s = get_monotonic_time_s() + timeout_s;;) {
    if (auto received = state_->poll()) return received;
    const double now_s = get_monotonic_time_s();
    if (now_s - state_->last_timeout_check_s > max_poll_gap_s) {
      state_->last_timeout_check_s = now_s;
      state_->check_heartbeat_timeout();
    }
    if (now_s >= deadline_s) return std::nullopt;
    const double idle_s = now_s - state_->last_activity_s;
    if (idle_s > spin_s) std::this_thread::sleep_for(Seconds(std::clamp(idle_s / 2, min_sleep_s, max_sleep_s)));
  }
}

bool MpiTransport::is_closed() const { return std::ranges::all_of(state_->peers, &State::PeerState::has_closed); }

void MpiTransport::close() {
  state_->heartbeat_thread = {};
  set_abort_alarm(2 * state_->heartbeat_timeout_s);
  state_->broadcast_tag(shutdown_notice);
  while (!is_closed() || !state_->outgoing.empty()) receive(max_sleep_s);
  MPI_Finalize();
  alarm(0);
}

std::string get_mpi_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return {text.data(), std::strcspn(text.data(), ",\n")};
}

void run_worker_rank(MpiTransport& master_transport, const std::filesystem::path& job_program) {
  constexpr double receive_timeout_s = 0.02;
  for (LocalWorker worker(job_program); !master_transport.is_closed();) {
    if (auto request = master_transport.receive(worker.is_busy() ? 0 : receive_timeout_s))
      worker.send(0, std::move(request->payload));
    if (auto report = worker.receive(worker.is_busy() ? receive_timeout_s : 0))
      master_transport.send(0, std::move(report->payload));
  }
  master_transport.close();
}

}  // namespace spikestudy
