#include "io/json_stream.h"

#include <gtest/gtest.h>

#include "io/error.h"

namespace exporter {
namespace {

// What the stream hands over, with the text arriving `step` bytes at a time.
std::string Trace(std::string_view text, const std::vector<std::string_view>& paths,
                  std::size_t step = 1000) {
  std::string trace;
  std::vector<JsonList> lists = {{"history"}};
  for (const std::string_view path : paths) {
    lists.push_back({path, [&](const Json& record) { trace.append(record["id"].String()).append(" "); },
                     [&] { trace += "skipped "; }});
  }
  JsonStream stream(lists);
  for (std::size_t at = 0; at < text.size(); at += step) stream.Feed(text.substr(at, step));
  const JsonDocument rest = stream.Finish();
  if (rest.root().IsObject()) trace += rest["rest"].StringOr();
  return trace;
}

Reason RefusalOf(const std::string& text) {
  try {
    Trace(text, {"list"}, 1 << 20);
  } catch (const Error& error) {
    return error.reason();
  }
  return Reason::kOther;
}

TEST(JsonStream, IsNotMisledByStringsWhereverThePiecesAreCut) {
  const std::string text = R"({"note":"\"list\":[{","history":[{"id":"]"},[[]]], "list" : [ {"id":"a}]\\"} ,
      {"x":{"list":[{"id":"inner"}]},"id":"\\\"{"},{"id":"\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\"}],"rest":"end"})";
  for (std::size_t step = 1; step <= text.size(); ++step) {
    EXPECT_EQ(Trace(text, {"list"}, step), "a}]\\ \\\"{ " + std::string(34, '\\') + " end") << step;
  }
}

TEST(JsonStream, HandsOverInnerRecordsBeforeTheOneThatHoldsThem) {
  const char* text = R"({"jobs":[{"tasks":[{"id":"t1"},{"id":"t2"}],"id":"j1"},{"id":"j2","tasks":[]}]})";
  EXPECT_EQ(Trace(text, {"jobs", "jobs.tasks"}), "t1 t2 j1 j2 ");
  EXPECT_EQ(Trace(R"({"a":{"q":[{"id":"top","b":{"q":[{"id":"deep"}]}}]}})", {"*.q"}), "deep top ");
  EXPECT_EQ(Trace(R"([{"id":"a"},{"id":"b"}])", {""}), "a b ");
}

TEST(JsonStream, SkipsABadRecordAndGoesOn) {
  EXPECT_EQ(Trace(R"({"list":[{"id":1},"text",[],{"id":tru},{"id":"good"},5]})", {"list"}),
            "skipped skipped skipped skipped good skipped ");
}

TEST(JsonStream, RefusesWhatIsNotWholeJson) {
  for (const char* text : {"", "<html>", R"({"list":[{"id":"a"})", R"({"list":[]}})", R"({"list":[]} x)"}) {
    EXPECT_EQ(RefusalOf(text), Reason::kParse) << text;
  }
}

TEST(JsonStream, RefusesWhatIsPastItsLimits) {
  EXPECT_EQ(RefusalOf(std::string(1000, '[')), Reason::kLimit);
  EXPECT_EQ(RefusalOf(R"({"list":[{"id":)" + std::string(1000, '[')), Reason::kLimit);
  EXPECT_EQ(RefusalOf(R"({"list":[{"id":")" + std::string(JsonStream::kMaxHeldBytes, 'x')), Reason::kLimit);
}

}  // namespace
}  // namespace exporter
