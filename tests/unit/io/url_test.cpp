#include "io/url.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>

namespace exporter {
namespace {

// These test the check alone: nothing here opens a connection.
TEST(IsLinkLocal, SeesThroughEveryWayOfWritingAnAddress) {
  for (const char* host : {"169.254.1.2", "2851995906", "0xa9.254.1.2", "0251.0376.1.2", "[fe80::1]",
                           "[febf::1%25eth0]", "[::ffff:169.254.1.2]"}) {
    EXPECT_TRUE(IsLinkLocal(ParseUrl(std::string("http://") + host).value())) << host;
  }
  for (const char* host : {"169.253.1.2", "127.0.0.1", "[::1]", "[fec0::1]", "169.254.example"}) {
    EXPECT_FALSE(IsLinkLocal(ParseUrl(std::string("http://") + host).value())) << host;
  }
}

TEST(IsLinkLocal, ChecksWhatANameResolvedTo) {
  sockaddr_in v4{.sin_family = AF_INET};
  sockaddr_in6 v6{.sin6_family = AF_INET6};
  for (const bool link_local : {true, false}) {
    inet_pton(AF_INET, link_local ? "169.254.0.9" : "192.0.2.9", &v4.sin_addr);
    inet_pton(AF_INET6, link_local ? "fe80::9" : "2001:db8::9", &v6.sin6_addr);
    EXPECT_EQ(IsLinkLocal(reinterpret_cast<const sockaddr&>(v4)), link_local);
    EXPECT_EQ(IsLinkLocal(reinterpret_cast<const sockaddr&>(v6)), link_local);
  }
}

TEST(ParseUrl, TakesOnlyHttpAndHttps) {
  EXPECT_EQ(ParseUrl("HTTPS://Host/a?b")->Origin(), "https://host:443");
  for (const char* url : {"file:///etc/hosts", "ftp://host", "//host", "host:80", "http://a b"})
    EXPECT_FALSE(ParseUrl(url)) << url;
}

TEST(IsSafeLink, NeedsASchemeAndAPlainHost) {
  for (const char* url :
       {"http://n1:8042/logs?a=%20", "https://n_1.example", "http://[::1]:80/", "http://192.0.2.1"}) {
    EXPECT_TRUE(IsSafeLink(url)) << url;
  }
  for (const char* url : {"javascript:1", "//host", "http:///path", "http://a@b", "http://a\\@b",
                          "http://a/\"x", "http://a:b/", "http://::1/"}) {
    EXPECT_FALSE(IsSafeLink(url)) << url;
  }
}

}  // namespace
}  // namespace exporter
