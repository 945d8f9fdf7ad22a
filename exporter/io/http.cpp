#include "io/http.h"

#include <fmt/format.h>

#include <thread>
#include <unordered_map>

#include "io/http_transfer.h"
#include "model/text.h"

namespace exporter {
namespace {

constexpr std::chrono::microseconds kPausePerTransfer{40};

// The query and any user and password are left out: either can hold a secret.
std::string AddressInMessages(const HttpRequest& request) {
  const std::optional<Url> url = ParseUrl(request.url);
  if (!url) return "an address from a reply";
  return (request.unix_socket.empty() ? url->Origin() : "unix:" + request.unix_socket + ":") + url->path;
}

Error AtAddress(const HttpRequest& request, const Error& error) {
  return {error.reason(), fmt::format("{}: {}", AddressInMessages(request), error.what()), error.cure()};
}

Error StatusErrorOf(const HttpReply& reply) {
  const std::string message =
      fmt::format("{}: HTTP status {}",
                  AddressInMessages({.url = reply.url, .unix_socket = reply.unix_socket}), reply.status);
  const std::string challenge = Lower(reply.authenticate);
  if (reply.status == 401 && challenge.starts_with("negotiate")) {
    return {Reason::kAuth, message + " (it asks for Kerberos)",
            "Give a valid keytab or ticket under `kerberos`."};
  }
  if (reply.status == 401 && challenge.starts_with("pseudoauth")) {
    return {Reason::kAuth, message + " (it asks for a user name)", "Set `user_name`."};
  }
  if (reply.status == 401) return {Reason::kAuth, message + " (credentials are missing, wrong or expired)"};
  if (reply.status == 403) {
    return {Reason::kAuth, message + " (not permitted)", "Give the exporter's user permission to read this."};
  }
  if (reply.status >= 500)
    return {Reason::kStatus, message, "Look in the log of the service, or of a proxy before it."};
  return {Reason::kStatus, message};
}

}  // namespace

HttpStatusError::HttpStatusError(HttpReply reply)
    : Error(StatusErrorOf(reply)), reply_(std::make_shared<const HttpReply>(std::move(reply))) {}

struct HttpClient::Session {
  using Multi = std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)>;

  // Takes its transfer off the multi handle however it ends.
  struct Flight {
    Flight(Session& session, const HttpRequest& request, const Deadline& deadline, const ByteSink& sink)
        : multi(session.multi.get()), transfer(session.access, request, deadline, sink) {
      curl_multi_add_handle(multi, transfer.handle());
    }
    Flight(const Flight&) = delete;
    Flight& operator=(const Flight&) = delete;
    ~Flight() { curl_multi_remove_handle(multi, transfer.handle()); }

    CURLM* multi;
    HttpTransfer transfer;
    Call call;
    bool repeated = false;
  };

  // The transfers of one call to Get() or GetMany().
  class Batch {
   public:
    Batch(Session& session, Duration timeout, const Deadline& deadline, ByteSink sink)
        : session_(session), timeout_(timeout), deadline_(deadline), sink_(std::move(sink)) {}

    void Run(const std::function<std::optional<Call>()>& next, std::size_t at_once) {
      CURLM* const multi = session_.multi.get();
      curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, static_cast<long>(at_once) + 4);
      const std::stop_callback wake(deadline_.stop, [multi] { curl_multi_wakeup(multi); });
      for (bool more = true; true;) {
        while (more && flights_.size() < at_once) {
          std::optional<Call> call = deadline_.Passed() ? std::nullopt : next();
          more = call.has_value();
          Start(std::move(call));
        }
        if (flights_.empty()) return;
        // Each step walks every transfer, so with many in flight it pays to let their events gather.
        std::this_thread::sleep_for(kPausePerTransfer * (flights_.size() - 1));
        curl_multi_poll(multi, nullptr, 0, static_cast<int>(deadline_.Left().count()), nullptr);
        int running = 0;
        curl_multi_perform(multi, &running);
        int queued = 0;
        while (const CURLMsg* message = curl_multi_info_read(multi, &queued)) {
          Land(message->easy_handle, message->data.result);
        }
        while (deadline_.Passed() && !flights_.empty())
          Land(flights_.begin()->first, CURLE_OPERATION_TIMEDOUT);
      }
    }

   private:
    void Start(std::optional<Call> call, bool repeated = false) {
      while (call) {
        try {
          const Deadline own{std::min(deadline_.at, Clock::now() + timeout_), deadline_.stop};
          auto flight = std::make_unique<Flight>(session_, call->request, own, sink_);
          flight->call = std::move(*call);
          flight->repeated = repeated;
          CURL* const handle = flight->transfer.handle();
          flights_.emplace(handle, std::move(flight));
          return;
        } catch (const Error& error) {
          const Error located = AtAddress(call->request, error);
          call = call->done(nullptr, &located);
        }
      }
    }

    void Land(CURL* handle, CURLcode result) {
      std::unique_ptr<Flight> flight = std::move(flights_.extract(handle).mapped());
      const Call call = std::move(flight->call);
      // slurmrestd now and then drops a new connection unread. libcurl tries again only on a reused one.
      if (!flight->repeated && flight->transfer.DroppedUnanswered(result)) return Start(call, true);
      std::optional<HttpReply> reply;
      std::optional<Error> failure;
      try {
        reply = flight->transfer.Finish(result);
      } catch (const Error& error) {
        failure = AtAddress(call.request, error);
      }
      flight.reset();
      Start(call.done(reply ? &*reply : nullptr, failure ? &*failure : nullptr));
    }

    Session& session_;
    Duration timeout_;
    const Deadline& deadline_;
    ByteSink sink_;
    std::unordered_map<CURL*, std::unique_ptr<Flight>> flights_;
  };

  HttpReply GetOne(const HttpRequest& request, const Deadline& deadline, ByteSink sink) {
    std::optional<HttpReply> result;
    std::optional<Call> call = Call{request, [&](HttpReply* reply, const Error* error) {
                                      if (error != nullptr) throw Error(*error);
                                      result = std::move(*reply);
                                      return std::nullopt;
                                    }};
    Batch(*this, deadline.Left(), deadline, std::move(sink))
        .Run([&] { return std::exchange(call, std::nullopt); }, 1);
    if (!result) throw AtAddress(request, Error(Reason::kTimeout, "timed out"));
    if (result->status == 401 && access.kerberos) access.kerberos->ForgetTickets();
    return std::move(*result);
  }

  HttpAccess access;
  Multi multi{curl_multi_init(), curl_multi_cleanup};
};

HttpClient::HttpClient(HttpSettings settings, const std::vector<std::string>& named_urls) {
  [[maybe_unused]] static const CURLcode kInitialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  session_ = std::make_unique<Session>();
  HttpAccess& access = session_->access;
  if (settings.kerberos) access.kerberos = std::make_unique<KerberosClient>(*settings.kerberos);
  access.settings = std::move(settings);
  for (const std::string& text : named_urls) {
    if (const std::optional<Url> url = ParseUrl(text)) access.named_origins.push_back(url->Origin());
  }
}

HttpClient HttpClient::ForWorkers(HttpSettings settings) {
  HttpClient client(std::move(settings), {});
  client.session_->access.credentials_for_all = true;
  return client;
}

HttpClient::HttpClient(HttpClient&& other) noexcept = default;
HttpClient::~HttpClient() = default;

bool HttpClient::IsNamed(const std::string& url) const {
  const std::optional<Url> parsed = ParseUrl(url);
  return parsed && session_->access.IsNamed(*parsed);
}

HttpReply HttpClient::Get(const HttpRequest& request, const Deadline& deadline) {
  return session_->GetOne(request, deadline, nullptr);
}

JsonDocument HttpClient::GetJson(const HttpRequest& request, const Deadline& deadline,
                                 std::vector<JsonList> lists) {
  JsonStream stream(std::move(lists));
  HttpReply reply = session_->GetOne(request, deadline, [&](std::string_view piece) { stream.Feed(piece); });
  if (reply.status != 200) throw HttpStatusError(std::move(reply));
  try {
    return stream.Finish();
  } catch (const Error& error) {
    throw AtAddress(request, error);
  }
}

void HttpClient::GetMany(const std::function<std::optional<Call>()>& next, std::size_t at_once,
                         Duration timeout, const Deadline& deadline) {
  Session::Batch(*session_, timeout, deadline, nullptr).Run(next, at_once);
}

}  // namespace exporter
