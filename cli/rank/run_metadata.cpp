#include "run_metadata.hpp"

#include <fftw3.h>
#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <hwy/highway.h>
#include <matio.h>
#include <openssl/crypto.h>
#include <sqlite3.h>
#include <svm.h>
#include <zstd.h>

#include "source_commit.hpp"
#include "spikestudy/scheduler/environment.hpp"
#include "spikestudy/scheduler/mpi_transport.hpp"

namespace spikestudy::cli {
namespace {

std::string get_matio_version() {
  std::array<int, 3> components{};
  Mat_GetLibraryVersion(components.data(), &components[1], &components[2]);
  return fmt::format("{}.{}.{}", components[0], components[1], components[2]);
}

/// Shared libraries are queried at run time, because they may have been updated since the build.
OrderedMap<std::string> get_library_versions() {
  std::error_code ignored_error;
  return {{"Boost", BOOST_RELEASE},
          {"Eigen", EIGEN_RELEASE},
          {"FFTW", fftw_version},
          {"fmt", FMT_RELEASE},
          {"glibc", gnu_get_libc_version()},
          {"Highway", fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH)},
          {"LIBSVM", fmt::format("{}.{}", libsvm_version / 100, libsvm_version % 100)},
          {"matio", get_matio_version()},
          {"MPI", get_mpi_library_version()},
          {"nlohmann/json", JSON_RELEASE},
          {"OpenBLAS", std::filesystem::canonical(OPENBLAS_FILE, ignored_error).filename()},
          {"OpenSSL", OpenSSL_version(OPENSSL_VERSION_STRING)},
          {"SQLite", sqlite3_libversion()},
          {"zstd", ZSTD_versionString()}};
}

}  // namespace

RunMetadata collect_run_metadata() {
  return {"spikestudy " + format_shell_command(get_process_arguments()), SPIKESTUDY_VERSION, source_commit, COMPILER,
          get_library_versions()};
}

}  // namespace spikestudy::cli
