#include "io/http/credentials.h"

#include <stdexcept>

#include "base/per_process.h"
#include "io/text.h"

namespace surereel {

struct CredentialsFunction::State {
  struct LastAnswer {
    detail::PatientMutex mutex;
    detail::http::CredentialsPtr credentials;
  };

  std::function<Credentials()> function;
  detail::PerProcess<LastAnswer> last;
};

CredentialsFunction::CredentialsFunction(std::function<Credentials()> function,
                                         const void* identity) {
  if (!function) return;
  state_ = std::make_shared<State>();
  state_->function = std::move(function);
  identity_ = identity != nullptr ? identity : state_.get();
}

namespace detail::http {
namespace {

/// No value is quoted, since each is a secret.
Credentials checked(Credentials given) {
  if (given.key.empty() || given.secret.empty()) {
    throw std::invalid_argument("S3 needs both a key and its secret, or anon");
  }
  if (has_control_character(given.key + given.secret + given.token)) {
    throw std::invalid_argument(
        "an S3 key, secret or token must not hold a line break or another control character");
  }
  return given;
}

}  // namespace

CredentialsPtr credentials_from(const CredentialsFunction& function, const CredentialsPtr& expired,
                                Call& call) {
  auto& last = function.state().last.get();
  const auto lock = last.mutex.lock(call);
  if (!last.credentials || (expired && *last.credentials == *expired)) {
    last.credentials = std::make_shared<const Credentials>(checked(function.state().function()));
  }
  return last.credentials;
}

}  // namespace detail::http
}  // namespace surereel
