#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/files.h"

namespace exporter::host {

// An open folder in /proc, /sys or a cgroup tree. What is in it may vanish at any moment, so nothing here
// throws: a folder that could not be opened is false, and reads as empty.
class Folder {
 public:
  struct Entry {
    std::string name;
    std::uint64_t inode = 0;
  };

  Folder() = default;
  explicit Folder(const std::string& path);
  Folder(const Folder& parent, const std::string& path);

  explicit operator bool() const { return static_cast<bool>(descriptor_); }

  bool Has(const std::string& path) const;
  // Without links.
  std::vector<Entry> Folders() const;
  // With links, which is what /sys/class holds.
  std::vector<Entry> Entries() const;

  // Up to 8 KiB from the start of a file, which is all of those that hold counters. It takes one `read`,
  // since system calls are most of a poll's cost. Nothing, with errno set, if the file cannot be read.
  std::optional<std::string> Text(const std::string& path) const;
  // The first line, if it is whole.
  std::optional<std::string> Line(const std::string& path) const;
  // For a file that holds one number.
  std::optional<double> Count(const std::string& path) const;
  std::string LinkTarget(const std::string& path) const;

 private:
  std::vector<Entry> List(bool folders_only) const;

  Descriptor descriptor_;
};

}  // namespace exporter::host
