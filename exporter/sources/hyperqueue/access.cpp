#include "sources/hyperqueue/access.h"

#include <fmt/format.h>
#include <sodium.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "io/error.h"
#include "io/files.h"
#include "io/json.h"
#include "model/text.h"

namespace exporter::hyperqueue {
namespace {

struct Protocol {
  std::string_view name;
  Layout layout;
};

// Oldest first. Add a version only after checking that request.h means the same to it.
constexpr std::array<Protocol, 3> kProtocols = {
    {{"0.25", Layout::k25}, {"0.26", Layout::k26}, {"0.27", Layout::k26}}};

// "0.26" of "0.26.2".
std::string_view MinorOf(std::string_view version) {
  const std::size_t dot = version.find_last_not_of("0123456789");
  const bool has_patch = dot != std::string_view::npos && version[dot] == '.' && dot + 1 < version.size();
  return has_patch ? version.substr(0, dot) : std::string_view();
}

// Releases say v0.26.2. A build from source says 0.26.2-dev at any commit up to the next minor version,
// so that must be known too.
std::string_view ProtocolOf(std::string_view version) {
  constexpr std::string_view kOwnBuild = "-dev";
  if (version.starts_with('v')) return MinorOf(version.substr(1));
  if (!version.ends_with(kOwnBuild)) return {};
  const std::string_view minor = MinorOf(version.substr(0, version.size() - kOwnBuild.size()));
  return minor == kProtocols.back().name ? std::string_view() : minor;
}

Layout LayoutOf(const std::string& version, const std::optional<std::string>& protocol) {
  const std::string_view name = protocol ? *protocol : ProtocolOf(version);
  for (const Protocol& known : kProtocols) {
    if (known.name == name) return known.layout;
  }
  throw Error(
      Reason::kOther,
      fmt::format("HyperQueue {} is not a known version ({} to {}) and `protocol` is not set, so "
                  "nothing was sent to it",
                  version, kProtocols.front().name, kProtocols.back().name),
      fmt::format("A request could mean something else to it, even \"stop\". If it speaks the protocol "
                  "of a known version, name that, as in `protocol: \"{}\"`.",
                  kProtocols.back().name));
}

// Nothing if a field is missing or wrong. The reason is dropped, because it could quote the key.
std::optional<Access> ReadFields(std::string_view text) {
  try {
    const JsonDocument document(text);
    const Json client = document["client"];
    Access access{.version = std::string(document["version"].String()),
                  .host = std::string(client["host"].String()),
                  .port = fmt::format("{}", client["port"].Number())};
    CleanText(access.version);
    if (!client["secret_key"].Present()) return access;
    const std::string_view hex = client["secret_key"].String();
    Key& key = access.key.emplace();
    const bool valid =
        hex.size() == 2 * key.size() &&
        sodium_hex2bin(key.data(), key.size(), hex.data(), hex.size(), nullptr, nullptr, nullptr) == 0;
    return valid ? std::optional(access) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<std::string_view> Protocols() {
  std::vector<std::string_view> names(kProtocols.size());
  std::transform(kProtocols.begin(), kProtocols.end(), names.begin(), [](auto known) { return known.name; });
  return names;
}

Access ParseAccess(std::string_view text, const std::string& path,
                   const std::optional<std::string>& protocol) {
  std::optional<Access> access = ReadFields(text);
  if (!access) {
    throw Error(Reason::kParse, fmt::format("{} is not an access file for HyperQueue's clients", path),
                "It needs `version`, and `client` with a host, a port and a key of 64 hex digits or null. "
                "An access file for workers will not do.");
  }
  access->layout = LayoutOf(access->version, protocol);
  return *access;
}

Access ReadAccess(const std::string& server_dir, const std::optional<std::string>& protocol) {
  const std::string current = server_dir + "/hq-current";
  const std::string path = (::access(current.c_str(), F_OK) == 0 ? current : server_dir) + "/access.json";
  if (const auto text = TryReadFile(path)) return ParseAccess(*text, path, protocol);
  const int cause = errno;
  throw Error(Reason::kRead, fmt::format("cannot read {}: {}", path, std::generic_category().message(cause)),
              cause == EACCES ? "Run the exporter as the user who started the HyperQueue server."
                              : "Start the HyperQueue server, or set `server_dir` to the folder that it was "
                                "given as --server-dir.");
}

}  // namespace exporter::hyperqueue
