#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

#include "spikestudy/store/records.hpp"

namespace spikestudy {
namespace {

bool is_key_less(const Hash& a, const Hash& b) { return std::memcmp(a.data(), b.data(), a.size()) < 0; }

constexpr std::size_t bucket_count = 1 << 16;
std::size_t get_bucket_index(const Hash& key) { return std::size_t{key[0]} << 8 | key[1]; }

}  // namespace

JobIndex::JobIndex(std::vector<Entry> entries) : entries_(std::move(entries)), bucket_offsets_(bucket_count + 1) {
  std::ranges::sort(entries_, is_key_less, &Entry::key);
  for (const auto& entry : entries_) ++bucket_offsets_[get_bucket_index(entry.key) + 1];
  std::partial_sum(bucket_offsets_.begin(), bucket_offsets_.end(), bucket_offsets_.begin());
}

std::optional<StoredJob> JobIndex::find(const Hash& key) const {
  if (entries_.empty()) return std::nullopt;
  const auto bucket_index = get_bucket_index(key);
  const auto bucket_entries =
      std::span(entries_).first(bucket_offsets_[bucket_index + 1]).subspan(bucket_offsets_[bucket_index]);
  const auto entry = std::ranges::lower_bound(bucket_entries, key, is_key_less, &Entry::key);
  if (entry == bucket_entries.end() || entry->key != key) return std::nullopt;
  return entry->job;
}

}  // namespace spikestudy
