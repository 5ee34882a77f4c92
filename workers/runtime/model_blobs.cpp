#include "model_blobs.hpp"

#include <algorithm>

namespace spikestudy {
namespace {

std::string compute_blob_id(std::string_view blob) {
  const auto hash = Hasher().add(blob).finish();
  return to_hex(std::span(hash).first(12));
}

}  // namespace

std::string compute_model_id(const Cube& cube) { return compute_blob_id(serialize_cube(cube)); }

std::string store_model(Result& result, const Cube& cube) {
  auto blob = serialize_cube(cube);
  auto id = compute_blob_id(blob);
  if (std::ranges::find(result.blobs, id, &Blob::name) == result.blobs.end())
    result.blobs.push_back({id, std::move(blob)});
  return id;
}

}  // namespace spikestudy
