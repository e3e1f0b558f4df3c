#pragma once

#include <string_view>

#include "io/byte_store.h"

namespace surereel::av {

[[nodiscard]] detail::StorePtr open_data_uri(std::string_view uri, const detail::Call& call);

}  // namespace surereel::av
