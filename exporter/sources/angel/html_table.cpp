#include "sources/angel/html_table.h"

#include <libxml/HTMLparser.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>

#include "io/error.h"
#include "model/text.h"

namespace exporter::angel {
namespace {

// libxml2 takes quadratic time over a tag's attributes and over nesting, so it is given no more of a page
// that goes past one of these.
constexpr std::size_t kMaxBytesWithoutTag = std::size_t{32} << 10;
constexpr std::size_t kMaxAttributes = 32;
constexpr std::size_t kMaxNesting = 64;
constexpr std::size_t kMaxColumns = 32;

std::string_view ViewOf(const xmlChar* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

// libxml2's list of names and values, which ends in a null name.
class Attributes {
 public:
  explicit Attributes(const xmlChar** list) : list_(list) {
    while (list != nullptr && list[2 * size_] != nullptr) ++size_;
  }
  std::size_t size() const { return size_; }
  std::string_view operator[](std::string_view name) const {
    for (std::size_t i = 0; i < size_; ++i) {
      if (ViewOf(list_[2 * i]) == name) return ViewOf(list_[2 * i + 1]);
    }
    return {};
  }

 private:
  const xmlChar** list_;
  std::size_t size_ = 0;
};

// Feeds the parser and follows its events; no tree is built.
class TableReader {
 public:
  TableReader(std::string_view html, std::initializer_list<std::string_view> columns,
              const std::function<void(const Row&)>& read)
      : unread_(html), columns_(columns), read_(read) {}

  std::size_t Feed(char* buffer, std::size_t size) {
    if (bytes_without_tag_ > kMaxBytesWithoutTag) too_complex_ = true;
    const std::size_t given = too_complex_ ? 0 : unread_.copy(buffer, size);
    unread_.remove_prefix(given);
    bytes_without_tag_ += given;
    return given;
  }

  void Open(std::string_view tag, const Attributes& attributes) {
    bytes_without_tag_ = 0;
    if (++nesting_ > kMaxNesting || attributes.size() > kMaxAttributes) too_complex_ = true;
    if (place_ == Place::kBefore && tag == "table" && attributes["id"] == "job") {
      place_ = Place::kHeader;
    } else if (InTable()) {
      OpenInTable(tag, attributes);
    }
  }

  void Close(std::string_view tag) {
    if (nesting_ > 0) --nesting_;
    if (!InTable()) return;
    if (IsCell(tag)) in_cell_ = false;
    if (tag == "tr") EndRow();
    if (tag == "table") place_ = place_ == Place::kRows ? Place::kAfter : Place::kOtherTable;
  }

  void Text(std::string_view text) {
    if (in_cell_) row_.back().text.append(text);
  }

  bool too_complex() const { return too_complex_; }
  bool found() const { return place_ == Place::kRows || place_ == Place::kAfter || place_ == Place::kBroken; }
  bool ended() const { return place_ == Place::kAfter; }

 private:
  enum class Place : std::uint8_t { kBefore, kHeader, kRows, kAfter, kOtherTable, kBroken };

  static bool IsCell(std::string_view tag) { return tag == "td" || tag == "th"; }
  bool InTable() const { return place_ == Place::kHeader || place_ == Place::kRows; }

  void OpenInTable(std::string_view tag, const Attributes& attributes) {
    if (tag == "title" || tag == "table") {
      // Another page, such as an error page, begins inside this one.
      place_ = Place::kBroken;
      in_cell_ = false;
    } else if (IsCell(tag)) {
      in_cell_ = row_.size() < kMaxColumns;
      if (in_cell_) row_.emplace_back();
    } else if (tag == "a" && in_cell_) {
      row_.back().link = attributes["href"];
    }
  }

  void EndRow() {
    row_.resize(std::max(row_.size(), columns_.size()));
    for (Cell& cell : row_) cell.text = std::string(Trim(cell.text));
    if (place_ == Place::kRows) {
      read_(row_);
    } else {
      const bool expected =
          std::equal(columns_.begin(), columns_.end(), row_.begin(),
                     [](std::string_view name, const Cell& cell) { return cell.text == name; });
      place_ = expected ? Place::kRows : Place::kOtherTable;
    }
    row_.clear();
    in_cell_ = false;
  }

  std::string_view unread_;
  std::initializer_list<std::string_view> columns_;
  const std::function<void(const Row&)>& read_;
  Place place_ = Place::kBefore;
  Row row_;
  bool in_cell_ = false;
  std::size_t bytes_without_tag_ = 0;
  std::size_t nesting_ = 0;
  bool too_complex_ = false;
};

// With no handler for document types or entities, libxml2 has no way to load one. Its push parser is not
// used because that of 2.9 stalls on a piece that ends inside an attribute.
void Parse(TableReader& reader) {
  [[maybe_unused]] static const bool initialized = (xmlInitParser(), true);
  htmlSAXHandler events{};
  events.startElement = [](void* self, const xmlChar* tag, const xmlChar** attributes) {
    static_cast<TableReader*>(self)->Open(ViewOf(tag), Attributes(attributes));
  };
  events.endElement = [](void* self, const xmlChar* tag) {
    static_cast<TableReader*>(self)->Close(ViewOf(tag));
  };
  events.characters = [](void* self, const xmlChar* text, int size) {
    static_cast<TableReader*>(self)->Text(
        {reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
  };
  const auto feed = [](void* self, char* buffer, int size) {
    return static_cast<int>(static_cast<TableReader*>(self)->Feed(buffer, static_cast<std::size_t>(size)));
  };

  const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(htmlNewParserCtxt(),
                                                                              htmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  *parser->sax = events;
  parser->userData = &reader;
  htmlCtxtReadIO(parser.get(), feed, nullptr, &reader, nullptr, "UTF-8",
                 HTML_PARSE_NONET | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_IGNORE_ENC);
}

}  // namespace

void ReadJobTable(std::string_view html, std::initializer_list<std::string_view> columns,
                  const std::function<void(const Row&)>& read) {
  // libxml2 may give up at an invalid byte or a NUL. There, as at the end, it closes whatever is open, which
  // would make a table that was cut short look whole.
  std::string page = RepairUtf8(html);
  std::replace(page.begin(), page.end(), '\0', ' ');
  // When a long page fails half way, its status is already 200 and it simply stops.
  const bool whole = Trim(page).ends_with("</html>");

  TableReader reader(page, columns, read);
  Parse(reader);
  if (reader.too_complex()) {
    throw Error(Reason::kLimit, "the page's markup is too long or too deeply nested to be Angel's");
  }
  if (!reader.found()) throw Error(Reason::kParse, "the page is not Angel's: it lacks the expected table");
  if (!whole || !reader.ended()) throw Error(Reason::kParse, "the page breaks off");
}

}  // namespace exporter::angel
