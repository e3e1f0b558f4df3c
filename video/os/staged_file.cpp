#include "os/staged_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <stdexcept>

namespace surereel::detail {
namespace {

constexpr std::string_view kStagedPrefix = ".surereel-";
constexpr std::size_t kStagedDigits = 16;

}  // namespace

std::filesystem::path real_path(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  if (path.native().find('\0') != std::string::npos) {
    throw std::invalid_argument("a path cannot hold a null character");
  }
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path real = fs::absolute(path, error);
  for (int links = 0; !error && links < kMostLinks; ++links) {
    real = fs::weakly_canonical(real, error);
    // What is left is a part that does not exist, which may begin with such a link.
    fs::path followed;
    for (const fs::path& part : real) {
      followed /= part;
      std::error_code no_link;
      const fs::path target = fs::read_symlink(followed, no_link);
      if (!no_link) followed = followed.parent_path() / target;
    }
    if (!error && followed == real) return real;
    real = followed;
  }
  throw_system_error(path.string(), error ? error.value() : ELOOP);
}

// Through links, so that a link stays one and the rename stays within one file system.
StagedFile::StagedFile(const std::filesystem::path& destination)
    : name_(destination.string()), destination_(real_path(destination)) {
  struct stat existing {};
  const bool exists = ::stat(destination_.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    throw std::invalid_argument(name_ + ": it exists and is not a regular file; name another");
  }
  // A rename would ignore a file's protection from writing.
  if (exists && ::access(destination_.c_str(), W_OK) != 0) throw_system_error(name_, errno);

  std::random_device random;
  // The lock shows that its writer lives. Until it is taken, the file may be swept away.
  do {
    path_ = destination_.parent_path() /
            fmt::format("{}{:08x}{:08x}", kStagedPrefix, random(), random());
    descriptor_ =
        own_descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), name_);
  } while (::flock(*descriptor_, LOCK_EX) == 0 && ::access(path_.c_str(), F_OK) != 0 &&
           errno == ENOENT);
  if (exists) ::fchmod(*descriptor_, existing.st_mode & 0777);
}

StagedFile::~StagedFile() {
  if (!committed_) ::unlink(path_.c_str());
}

void StagedFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(*descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_system_error(name_, errno);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void StagedFile::commit() {
  // Without the sync, a power cut could leave the new name on an empty file.
  if (::fdatasync(*descriptor_) != 0 && errno != EINVAL) throw_system_error(name_, errno);
  if (std::rename(path_.c_str(), destination_.c_str()) != 0) throw_system_error(name_, errno);
  committed_ = true;
}

void remove_abandoned_files(const std::filesystem::path& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error); file != end(file);
       file.increment(error)) {
    const std::string name = file->path().filename().string();
    if (!name.starts_with(kStagedPrefix) || name.size() != kStagedPrefix.size() + kStagedDigits ||
        name.find_first_not_of("0123456789abcdef", kStagedPrefix.size()) != std::string::npos) {
      continue;
    }
    const int opened = ::open(file->path().c_str(), O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (opened < 0) continue;
    const Descriptor descriptor = own_descriptor(opened, name);
    if (::flock(*descriptor, LOCK_EX | LOCK_NB) == 0) ::unlink(file->path().c_str());
  }
}

}  // namespace surereel::detail
