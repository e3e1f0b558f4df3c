#pragma once

#include <curl/curl.h>

#include <memory>
#include <new>

namespace surereel::detail::http {

template <auto Free>
struct FreeWith {
  void operator()(auto* handle) const { Free(handle); }
};

using EasyHandle = std::unique_ptr<CURL, FreeWith<curl_easy_cleanup>>;
using MultiHandle = std::unique_ptr<CURLM, FreeWith<curl_multi_cleanup>>;
using TextList = std::unique_ptr<curl_slist, FreeWith<curl_slist_free_all>>;

template <class T>
T* or_bad_alloc(T* made) {
  if (made == nullptr) throw std::bad_alloc();
  return made;
}

}  // namespace surereel::detail::http
