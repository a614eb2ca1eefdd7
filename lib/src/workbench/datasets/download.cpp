#include "workbench/datasets/sources.hpp"

#include "base/fail.hpp"

#if SPARSEREC_CURL
// The options that replace CURLOPT_PROTOCOLS are newer than the libcurl of Ubuntu 22.04.
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <exception>
#include <memory>
#include <new>
#include <string_view>

#include "base/parallel.hpp"
#include "sparserec/build_info.hpp"
#include "sparserec/output_file.hpp"

namespace sparserec::workbench {
namespace {

constexpr long connect_seconds = 30;
constexpr long stalled_seconds = 60;
constexpr long stalled_bytes_a_second = 100;
constexpr long max_redirects = 10;

class Md5 {
 public:
  Md5() {
    if (!state_ || EVP_DigestInit_ex(state_.get(), EVP_md5(), nullptr) != 1) {
      fail(ErrorCode::unsupported, "this system's OpenSSL has no MD5 to verify a download");
    }
  }

  void add(std::string_view bytes) { EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()); }

  std::string finish() {
    std::array<unsigned char, 16> digest{};
    EVP_DigestFinal_ex(state_.get(), digest.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

/// What libcurl's callbacks share. No exception may pass through libcurl, so one waits here.
struct Transfer {
  const Context& context;
  std::string task;
  std::uint64_t max_bytes;
  OutputFile file;
  Md5 md5;
  std::uint64_t received = 0;
  std::exception_ptr error;
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* shared) noexcept {
  Transfer& transfer = *static_cast<Transfer*>(shared);
  try {
    if (size > transfer.max_bytes - transfer.received) {
      fail(ErrorCode::bad_data, "it is larger than the set's limit of {} MB",
           transfer.max_bytes / 1'000'000);
    }
    transfer.file.write({bytes, size});
  } catch (...) {
    transfer.error = std::current_exception();
    return 0;
  }
  transfer.received += size;
  transfer.md5.add({bytes, size});
  return size;
}

int report_progress(void* shared, curl_off_t total, curl_off_t done, curl_off_t /*upload*/,
                    curl_off_t /*uploaded*/) noexcept {
  Transfer& transfer = *static_cast<Transfer*>(shared);
  try {
    checkpoint(transfer.context, {transfer.task, static_cast<std::uint64_t>(done),
                                  static_cast<std::uint64_t>(total)});
  } catch (...) {
    transfer.error = std::current_exception();
  }
  return transfer.error ? 1 : 0;
}

void configure(CURL* curl, const std::string& url, Transfer& transfer) {
  const long redirects = CURLPROTO_HTTPS | (url.starts_with("http:") ? CURLPROTO_HTTP : 0);
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("sparserec/{}", version()).c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS,
                   long{CURLPROTO_HTTPS | CURLPROTO_HTTP | CURLPROTO_FILE});
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS, redirects);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, max_redirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stalled_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, stalled_bytes_a_second);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report_progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

}  // namespace

std::string download_by_curl(const std::string& url, const std::filesystem::path& path,
                             std::uint64_t max_bytes, const Context& context) {
  Transfer transfer{context, "downloading " + path.filename().string(), max_bytes,
                    OutputFile(path)};
  std::array<char, CURL_ERROR_SIZE> cause{};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  configure(curl.get(), url, transfer);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());

  const CURLcode result = curl_easy_perform(curl.get());
  if (transfer.error) std::rethrow_exception(transfer.error);
  if (result != CURLE_OK) {
    throw Error(ErrorCode::bad_data, cause[0] != '\0' ? cause.data() : curl_easy_strerror(result));
  }
  transfer.file.commit();
  return transfer.md5.finish();
}

}  // namespace sparserec::workbench

#else

std::string sparserec::workbench::download_by_curl(const std::string& /*url*/,
                                                   const std::filesystem::path& /*path*/,
                                                   std::uint64_t /*max_bytes*/,
                                                   const Context& /*context*/) {
  fail(ErrorCode::unsupported, "this build cannot download; configure with -DSPARSEREC_CURL=ON");
}

#endif
