#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "surereel/clip.h"
#include "surereel/export.h"
#include "surereel/options.h"
#include "surereel/source.h"
#include "surereel/writer.h"

// Copies of videos. Of the readers' `Options`, these heed all but `picture`.
namespace surereel {

/// Fields are only ever added at the end.
struct CopyOptions {
  /// The most pixels on the shorter side, as it is displayed; or exactly these two sides. By
  /// default 256 for `prepare`, and any for `cut`.
  Extent size{};
  /// On x264's scale, from 1 to 51: lower is better and larger.
  std::optional<double> crf{};
  /// Frames from one keyframe to the next.
  std::optional<int> gop{};
  /// Keeps only the frames that are on screen so many times a second, each at its own time.
  std::optional<double> fps{};
  /// Whether PQ and HLG are mapped to BT.709 SDR. By default they are kept if the encoder holds 10
  /// bits, and mapped if it does not.
  std::optional<bool> tone_map{};
  bool audio = true;
  /// The source's own by default.
  std::optional<int> sample_rate{};
  std::optional<int> channels{};
  /// Its options take the place of those that would be chosen.
  Encoding video{};
  /// Gets the share of the work that is done, on the caller's thread.
  std::function<void(double)> on_progress{};
  /// Of the upright picture, before `size`.
  std::optional<Crop> crop{};
  /// For a `size` that gives both sides.
  Fit fit = Fit::Stretch;
  /// Repeats and drops frames, to give exactly `fps`.
  bool constant_rate = false;
};

/// One copy, and what became of it.
struct Copy {
  std::filesystem::path source;
  std::filesystem::path path;
  /// False if it was up to date, or failed.
  bool made = false;
  std::exception_ptr error{};
  std::int64_t frames = 0;
};

/// Makes a copy that is quick to sample, in which frame i is frame i of the source, at its time.
/// Returns false if the destination already was that copy. A lost picture is a DamageError.
SUREREEL_API bool prepare(const Source& source, const std::filesystem::path& destination,
                          const CopyOptions& copy = {}, const Options& options = {},
                          const Stop& stop = {});

/// Copies the frames with start <= pts < end, and their sound, to start from time 0. Both ends
/// have the slack of a Clip's. A range with no frame is a MisfitError.
SUREREEL_API Copy cut(const Source& source, const std::filesystem::path& destination,
                      std::optional<double> start, std::optional<double> end,
                      const CopyOptions& copy = {}, const Options& options = {},
                      const Stop& stop = {});

struct FolderOptions {
  /// Files at a time. 0 is one for each core.
  int jobs = 0;
  /// Gets each copy as it ends, on the caller's thread. Without it, failures draw one warning.
  std::function<void(const Copy&)> on_file{};
};

/// Where each video under one folder goes under the other. It writes nothing. Throws
/// std::invalid_argument if there is none, if two would get one name, or one would be overwritten.
[[nodiscard]] SUREREEL_API std::vector<Copy> plan_copies(const std::filesystem::path& from,
                                                         const std::filesystem::path& to,
                                                         const Stop& stop = {});

/// Prepares what `plan_copies` lists, and goes on past bad files. It replaces only its own
/// untouched copies. `options.timeout` is for each file.
SUREREEL_API std::vector<Copy> prepare_folder(const std::filesystem::path& from,
                                              const std::filesystem::path& to,
                                              const CopyOptions& copy = {},
                                              const FolderOptions& folder = {},
                                              const Options& options = {}, const Stop& stop = {});

/// Cuts each clip to its path, and goes on past bad ones. Each source is opened once, folders are
/// made, and a cut that is up to date is left alone. `options.timeout` is for each clip. Before any
/// work, it throws std::invalid_argument if two paths are one, or a path is a source.
SUREREEL_API std::vector<Copy> cut_all(const std::vector<Clip>& clips,
                                       const std::vector<std::filesystem::path>& paths,
                                       const CopyOptions& copy = {},
                                       const FolderOptions& batch = {}, const Options& options = {},
                                       const Stop& stop = {});

}  // namespace surereel
