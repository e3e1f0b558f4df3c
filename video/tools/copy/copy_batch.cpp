#include "tools/copy/copy_batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "api/setup.h"
#include "base/printable.h"
#include "os/staged_file.h"
#include "tools/copy/settings.h"

namespace surereel::detail {
namespace {

void warn_of_failures(const std::vector<Copy>& copies, const WarningHandler& on_warning) {
  const auto failed = [](const Copy& copy) { return copy.error != nullptr; };
  const auto first = std::ranges::find_if(copies, failed);
  if (first == copies.end() || !on_warning) return;
  std::string cause;
  try {
    std::rethrow_exception(first->error);
  } catch (const std::exception& error) {
    cause = error.what();
  }
  on_warning({WarningCode::Copy,
              printable(fmt::format("{} of {} videos were not made; the first is {}: {}",
                                    std::ranges::count_if(copies, failed), copies.size(),
                                    first->path.string(), cause))});
}

}  // namespace

std::filesystem::path real_path_or_itself(const std::filesystem::path& path) {
  try {
    return real_path(path);
  } catch (const std::exception&) {
    return path;
  }
}

void check_before_any_copy(const std::string& name, const std::filesystem::path& example,
                           const CopyOptions& copy, const Options& options) {
  validate_copy(copy);
  static_cast<void>(video_choice(options));
  const Stop stop;
  Counters counters;
  Call call(name, options, stop, counters);
  prepare_to_read(options, call);
  encoder_for_copy(copy, container_for_copy(example), call);
}

RowOptions by_rows(const FolderOptions& folder) {
  if (!folder.on_file) return {folder.jobs};
  return {folder.jobs, [&](std::size_t /*row*/, const Copy& copy) { folder.on_file(copy); }};
}

void run_copies(const CopyBatch& batch, const CopyOptions& copy, const RowOptions& rows,
                const Options& options, const Stop& stop) {
  std::vector<std::filesystem::path> weighed;
  std::set<std::filesystem::path> folders;
  for (const Copy& each : batch.copies) {
    weighed.push_back(batch.by_source_size ? each.source : "");
    folders.insert(each.path.has_parent_path() ? each.path.parent_path() : ".");
  }
  for (const std::filesystem::path& each : folders) remove_abandoned_files(each);

  const auto row_of = [&](std::size_t turn) {
    return batch.order.empty() ? turn : batch.order[turn];
  };
  const auto work = [&](const BatchTurn& turn) {
    Copy& each = batch.copies[row_of(turn.file)];
    CopyOptions own = copy;
    own.on_progress = turn.on_progress;
    try {
      const Copy result = batch.make(row_of(turn.file), own, turn);
      each.made = result.made;
      each.frames = result.frames;
    } catch (const std::exception&) {
      each.error = std::current_exception();
    }
  };
  const auto on_file = [&](std::size_t turn) {
    if (rows.on_row) rows.on_row(row_of(turn), batch.copies[row_of(turn)]);
  };
  run_batch({weighed, rows.jobs, work, on_file, copy.on_progress}, options, stop);
  if (!rows.on_row) warn_of_failures(batch.copies, options.on_warning);
}

}  // namespace surereel::detail
