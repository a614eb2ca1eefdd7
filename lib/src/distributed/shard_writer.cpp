#include "distributed/shard_writer.hpp"

#include <utility>
#include <vector>

#include "base/all_reduce.hpp"
#include "io/container.hpp"
#include "recommend/catalogue.hpp"

namespace sparserec {
namespace {

bool is_sharded(std::string_view name) { return is_of_users(name) && !name.ends_with(".columns"); }

/// The shards in the form that joins end to end: positions count from the start of the whole.
Arrays joinable(const Arrays& arrays, const Context& context) {
  Arrays moved = arrays;
  for (const auto& [name, array] : arrays.all()) {
    const bool has_start = name.ends_with(".offsets");
    if (!is_sharded(name) || !(has_start || name.ends_with(".ends"))) continue;
    const std::span<const Offset> own = arrays.vector<Offset>(name);
    const Offset first = shard_of(context, own.empty() ? 0 : own.back()).first;
    const bool repeats_start = has_start && context.cluster->number() > 0;
    std::vector<Offset> positions(own.begin() + (repeats_start ? 1 : 0), own.end());
    for (Offset& position : positions) position += first;
    moved.put(name, std::move(positions));
  }
  return moved;
}

}  // namespace

void save_shards(const std::filesystem::path& path, std::string_view kind, const Arrays& arrays,
                 const Context& context) {
  if (!is_distributed(context)) return save_container(path, kind, arrays, context);
  const Arrays shards = joinable(arrays, context);
  const auto size = [&](const std::string& name, const Array& array) {
    return is_sharded(name) ? shard_of(context, array.bytes.size()).total : array.bytes.size();
  };
  const auto bytes = [&](const std::string& name, const Array& array, WriteBytes write) {
    const std::string_view own(reinterpret_cast<const char*>(array.bytes.data()),
                               array.bytes.size());
    is_sharded(name) ? context.cluster->funnel(own, write) : write(own);
  };
  if (context.cluster->number() == 0)
    return stream_container(path, kind, shards, size, bytes, context);
  for (const auto& [name, array] : shards.all()) size(name, array);
  for (const auto& [name, array] : shards.all()) bytes(name, array, [](std::string_view) {});
}

}  // namespace sparserec
