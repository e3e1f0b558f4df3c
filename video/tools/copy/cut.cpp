#include "tools/copy/cut.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

#include "api/overwrite_guard.h"
#include "surereel/error.h"
#include "tools/copy/copy_batch.h"
#include "tools/copy/copy_source.h"
#include "tools/copy/transcode.h"

namespace surereel {
namespace detail {
namespace {

void validate_cut(std::optional<double> start, std::optional<double> end) {
  if (start.value_or(-HUGE_VAL) < end.value_or(HUGE_VAL)) return;
  throw std::invalid_argument("start and stop must be times, and start must be the earlier");
}

Excerpt excerpt_between(const FrameTable& table, std::optional<double> start,
                        std::optional<double> end, bool constant_rate, const Call& call) {
  const Segment frames = frames_between(table, start, end);
  // So that ranges of one length give one count, wherever the source's frames fall.
  const double from = std::max(start.value_or(-HUGE_VAL), table.times.front());
  const double to = std::min(end.value_or(HUGE_VAL), table.end_time);
  if (constant_rate && from < to) return {frames, from, to, from};
  if (frames.count == 0) {
    throw MisfitError(call.source(),
                      fmt::format("no frame starts in that range; they are from {:g} to {:g} s",
                                  table.times.front(), table.times.back()));
  }
  const double first = table.times[frames.first];
  return {frames, first, table.times[frames.last()] + table.duration_of(frames.last()), first};
}

/// The same for sources that are known to be the same bytes.
std::string key_of_source(const Source& source) {
  const Source::Origin& origin = source.origin();
  std::string key = source.name();
  if (const auto* url = std::get_if<Source::Url>(&origin)) {
    key = url->text;
  } else if (const auto* bytes = std::get_if<Source::Bytes>(&origin)) {
    key = fmt::format("{} {}", static_cast<const void*>(bytes->data.data()), bytes->data.size());
  } else if (const auto* reader = std::get_if<std::shared_ptr<Source::Reader>>(&origin)) {
    key = fmt::format("{}", static_cast<const void*>(reader->get()));
  } else if (const auto* images = std::get_if<Source::Images>(&origin)) {
    key = fmt::format("{} {}", static_cast<const void*>(images->files.get()), images->fps);
  } else if (const auto* path = std::get_if<std::filesystem::path>(&origin)) {
    key = path->string();
  }
  const Source::Range range = source.range().value_or(Source::Range{0, -1});
  return fmt::format("{} {} {} {}", origin.index(), range.offset, range.size, key);
}

/// The rows of `cut_all`, by their sources. Each source stays open until its last row ends.
class CutRows {
 public:
  CutRows(const std::vector<Clip>& clips, const std::vector<std::filesystem::path>& paths)
      : clips_(clips), paths_(paths), order_(clips.size()) {
    std::map<std::string, std::size_t> first_rows;
    std::vector<std::size_t> groups;
    for (const Clip& clip : clips) {
      const auto [first, fresh] = first_rows.emplace(key_of_source(clip.source), groups.size());
      groups.push_back(first->second);
      sources_.push_back(fresh ? std::make_shared<CopySource>(clip.source)
                               : sources_[first->second]);
      if (fresh) first_rows_.push_back(first->second);
    }
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t row) { return groups[row]; });
  }

  [[nodiscard]] std::span<const std::size_t> order() const { return order_; }

  void refuse_clashes(const RowNamer& name_of, const Options& options, const Stop& stop) const {
    std::map<std::filesystem::path, std::size_t> taken;
    for (std::size_t row = 0; row < paths_.size(); ++row) {
      const auto [other, fresh] = taken.emplace(real_path_or_itself(paths_[row]), row);
      if (fresh || paths_[row].empty()) continue;
      throw std::invalid_argument(
          fmt::format("{} and {} would both become {}; give each a path of its own",
                      name_of(other->second), name_of(row), paths_[row].string()));
    }
    OverwriteGuard guard(paths_);
    for (const std::size_t row : first_rows_) {
      const Source& source = clips_[row].source;
      // One that does not exist yet would be read after it was written.
      const auto* path = std::get_if<std::filesystem::path>(&source.origin());
      const auto writer =
          path != nullptr && !path->empty() ? taken.find(real_path_or_itself(*path)) : taken.end();
      if (writer != taken.end()) {
        throw std::invalid_argument(
            fmt::format("{} would replace {}, the source of {}; give it another path",
                        name_of(writer->second), path->string(), name_of(row)));
      }
      if (std::holds_alternative<Source::Url>(source.origin())) continue;
      Counters counters;
      Call call(source.name(), options, stop, counters);
      try {
        call.check();
        guard.check(source, options, call);
      } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("{}: {}", name_of(row), error.what()));
      } catch (const CancelledError&) {
        throw;
      } catch (const Error&) {
        sources_[row]->fail(std::current_exception());
      }
    }
  }

  Copy make(std::size_t row, CopyOptions copy, const BatchTurn& turn);

 private:
  const std::vector<Clip>& clips_;
  const std::vector<std::filesystem::path>& paths_;
  const WorkingFolder home_;
  std::vector<std::shared_ptr<CopySource>> sources_;
  std::vector<std::size_t> first_rows_;
  std::vector<std::size_t> order_;
};

Copy CutRows::make(std::size_t row, CopyOptions copy, const BatchTurn& turn) {
  const std::shared_ptr<CopySource> source = std::move(sources_[row]);
  const Clip& clip = clips_[row];
  if (clip.times || clip.indices || clip.frames || clip.crop.size() > 1) {
    throw std::invalid_argument(
        "a clip to cut has a start, a stop and one crop, and no times, indices or frames");
  }
  validate_cut(clip.start, clip.stop);
  if (clip.size != Extent()) copy.size = clip.size;
  if (!clip.crop.empty()) copy.crop = clip.crop.front();
  const Options& options = turn.options;
  const auto work = [&](const std::filesystem::path& path, const DecoderSettings& settings,
                        Copy& result, Call& call) {
    const Stamp stamp =
        stamp_for_cut(source->hashes(options, call), clip.start, clip.stop, copy, options);
    if (const auto frames = frames_if_up_to_date(path, stamp, options, call)) {
      result.frames = *frames;
      return;
    }
    const auto index = source->index(options, settings, call);
    const Excerpt excerpt =
        excerpt_between(index->table(), clip.start, clip.stop, copy.constant_rate, call);
    make_folders_for(path);
    result.frames = transcode({index, excerpt, Purpose::Keeping, stamp.text}, path, copy, settings,
                              options, call);
    result.made = true;
  };
  require_local(paths_[row]);
  return run_copying(clip.source, home_.anchor(paths_[row]), copy, options, turn.stop, work);
}

}  // namespace

std::vector<Copy> cut_rows(const std::vector<Clip>& clips,
                           const std::vector<std::filesystem::path>& paths, const RowNamer& name_of,
                           const CopyOptions& copy, const RowOptions& batch, const Options& options,
                           const Stop& stop) {
  if (clips.size() != paths.size()) {
    throw std::invalid_argument(
        fmt::format("there are {} clips and {} paths", clips.size(), paths.size()));
  }
  check_before_any_copy("the cuts", "cut.mkv", copy, options);
  CutRows rows(clips, paths);
  rows.refuse_clashes(name_of, options, stop);
  std::vector<Copy> copies;
  copies.reserve(clips.size());
  for (std::size_t row = 0; row < clips.size(); ++row) {
    copies.push_back({clips[row].source.name(), paths[row]});
  }
  const auto make = std::bind_front(&CutRows::make, &rows);
  run_copies({.copies = copies, .make = make, .order = rows.order()}, copy, batch, options, stop);
  return copies;
}

}  // namespace detail

Copy cut(const Source& source, const std::filesystem::path& destination,
         std::optional<double> start, std::optional<double> end, const CopyOptions& copy,
         const Options& options, const Stop& stop) {
  using namespace detail;
  validate_cut(start, end);
  const auto work = [&](const std::filesystem::path& path, const DecoderSettings& settings,
                        Copy& result, Call& call) {
    OverwriteGuard({&path, 1}).check(source, options, call);
    const auto index = CopySource(source).index(options, settings, call);
    const Excerpt excerpt = excerpt_between(index->table(), start, end, copy.constant_rate, call);
    result.frames =
        transcode({index, excerpt, Purpose::Keeping}, path, copy, settings, options, call);
    result.made = true;
  };
  return run_copying(source, destination, copy, options, stop, work);
}

std::vector<Copy> cut_all(const std::vector<Clip>& clips,
                          const std::vector<std::filesystem::path>& paths, const CopyOptions& copy,
                          const FolderOptions& batch, const Options& options, const Stop& stop) {
  using namespace detail;
  const auto name_of = [](std::size_t row) { return fmt::format("clip {}", row); };
  return cut_rows(clips, paths, name_of, copy, by_rows(batch), options, stop);
}

}  // namespace surereel
