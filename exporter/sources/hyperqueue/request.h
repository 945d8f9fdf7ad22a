#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "sources/hyperqueue/writer.h"

namespace exporter::hyperqueue {

// All that the exporter can say to a server. The key that reads can also cancel jobs and stop the server,
// and only a message's first byte tells these apart. So a connection sends nothing but a Request, and a
// Request is one of four byte strings, the same from 0.25 to 0.27.
class Request {
 public:
  // WorkerInfo: all workers, with their run-time state.
  static Request Workers() { return Request({6, 0, 0, 0, 0, 0, 0, 0, 1}); }

  // JobInfo: all jobs, without task ids or a stream.
  static Request Jobs() { return Request({4, 0, 0, 0, 0, 0, 0, 0, 0, 0}); }

  // JobDetail: the range that holds only this id, without the state of each task.
  static Request JobDetail(std::uint32_t id) {
    Request request({3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0});
    request.bytes_.append(EncodeU32(id)).append({1, 0, 0, 0, 1, 0, 0, 0, 0});
    return request;
  }

  // StreamEvents: live events only, with overviews on, of any job, about workers only.
  static Request Events() { return Request({15, 0, 0, 0, 1, 0, 0, 0, 1, 0, 4, 0, 0, 0}); }

  std::string_view bytes() const { return bytes_; }

 private:
  explicit Request(std::initializer_list<char> bytes) : bytes_(bytes) {}

  std::string bytes_;
};

}  // namespace exporter::hyperqueue
