#include "core/send/curl_handle.h"

#include <unistd.h>

#include <csignal>
#include <new>

#include "build_config.h"

namespace gpualert {
namespace {

size_t DiscardBody(char* /*data*/, size_t size, size_t count, void* /*context*/) {
  return size * count;
}

}  // namespace

CurlHandle NewCurlHandle(long timeout) {
  signal(SIGPIPE, SIG_IGN);  // With CURLOPT_NOSIGNAL, libcurl leaves that to its caller.
  CurlHandle curl(curl_easy_init(), curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  // For SMTP this includes the greeting, STARTTLS and the login.
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 20L);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, timeout);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, DiscardBody);
  // The download's libcurl was built for no distribution, and each keeps its certificates
  // elsewhere.
  for (const char* bundle : {"/etc/ssl/ca-bundle.pem", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/certs/ca-certificates.crt"}) {
    if (GPUALERT_HAS_PLUGIN == 0 && access(bundle, R_OK) == 0)
      curl_easy_setopt(curl.get(), CURLOPT_CAINFO, bundle);
  }
  return curl;
}

CurlList NewCurlList(const std::vector<std::string>& items) {
  curl_slist* list = nullptr;
  for (const std::string& item : items) list = curl_slist_append(list, item.c_str());
  return {list, curl_slist_free_all};
}

}  // namespace gpualert
