#pragma once

#include <array>
#include <optional>

namespace surereel::detail {

using Triple = std::array<double, 3>;
/// By rows.
using Matrix3 = std::array<Triple, 3>;

[[nodiscard]] Triple operator*(const Matrix3& matrix, const Triple& column);
[[nodiscard]] Matrix3 operator*(const Matrix3& left, const Matrix3& right);
[[nodiscard]] Matrix3 inverse(const Matrix3& matrix);

/// The white that equal amounts of the primaries make.
enum class White : unsigned char { Own, D65 };

/// From linear R, G and B to CIE XYZ, for ITU-T H.273's number of a set of primaries. Its middle
/// row is their shares of luminance. Empty for a number that names none.
[[nodiscard]] std::optional<Matrix3> rgb_to_xyz(int primaries, White white);

}  // namespace surereel::detail
