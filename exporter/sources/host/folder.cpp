#include "sources/host/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

struct CloseListing {
  void operator()(DIR* listing) const { closedir(listing); }
};

}  // namespace

Folder::Folder(const std::string& path) : descriptor_(open(path.c_str(), kFolderFlags)) {}

Folder::Folder(const Folder& parent, const std::string& path)
    : descriptor_(openat(parent.descriptor_.get(), path.c_str(), kFolderFlags)) {}

bool Folder::Has(const std::string& path) const {
  struct stat status {};
  return fstatat(descriptor_.get(), path.c_str(), &status, 0) == 0;
}

std::vector<Folder::Entry> Folder::Folders() const { return List(true); }

std::vector<Folder::Entry> Folder::Entries() const { return List(false); }

std::vector<Folder::Entry> Folder::List(bool folders_only) const {
  std::vector<Entry> entries;
  const std::unique_ptr<DIR, CloseListing> listing(fdopendir(openat(descriptor_.get(), ".", kFolderFlags)));
  if (!listing) return entries;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || (folders_only && entry->d_type != DT_DIR)) continue;
    entries.push_back({std::string(name), entry->d_ino});
  }
  return entries;
}

std::optional<std::string> Folder::Text(const std::string& path) const {
  if (!*this) return std::nullopt;
  const Descriptor file(openat(descriptor_.get(), path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 8192> buffer;
  const ssize_t size = file ? read(file.get(), buffer.data(), buffer.size()) : -1;
  if (size < 0) return std::nullopt;
  return std::string(buffer.data(), size);
}

std::optional<std::string> Folder::Line(const std::string& path) const {
  std::optional<std::string> text = Text(path);
  const std::size_t end = text ? text->find('\n') : std::string::npos;
  if (end == std::string::npos) return std::nullopt;
  text->resize(end);
  return text;
}

std::optional<double> Folder::Count(const std::string& path) const {
  return ParseCount(Line(path).value_or(""));
}

std::string Folder::LinkTarget(const std::string& path) const {
  std::array<char, 256> target{};
  const ssize_t size = readlinkat(descriptor_.get(), path.c_str(), target.data(), target.size());
  return {target.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

}  // namespace exporter::host
