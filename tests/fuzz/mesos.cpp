// The first line is a master's /state. The next two, if any, are every agent's /containers and /state.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "io/error.h"
#include "model/finish.h"
#include "model/text.h"
#include "sources/mesos/master_state.h"
#include "sources/mesos/placement.h"
#include "sources/mesos/roles.h"
#include "sources/mesos/warnings.h"

namespace exporter::mesos {
namespace {

void ReadReplies(std::string_view text) {
  std::vector<std::string_view> replies = Split(text, '\n');
  replies.resize(3, "[]");

  MasterStateReader reader;
  JsonStream stream(reader.Lists());
  stream.Feed(replies[0]);
  MasterState state = std::move(reader).Finish(stream.Finish(), "master");

  const JsonDocument containers(replies[1]);
  const JsonDocument agent(replies[2]);
  const AgentReading first = ReadAgentReplies("a-id", containers.root(), agent.root(), nullptr);
  const AgentReading second = ReadAgentReplies("a-id", containers.root(), agent.root(), &first);
  const std::vector<const AgentReading*> readings(state.snapshot.nodes.size(), &second);

  state.snapshot.queues = RoleTree(state).Queues();
  PlaceFrameworks(std::move(state.frameworks), readings, state.snapshot);
  AddWarnings(readings, state.snapshot);
  Finish(state.snapshot);
}

}  // namespace
}  // namespace exporter::mesos

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    exporter::mesos::ReadReplies({reinterpret_cast<const char*>(data), size});
  } catch (const exporter::Error&) {
    return 0;  // A refusal is the right answer to a bad reply.
  }
  return 0;
}
