#include "convert/primaries.h"

#include <algorithm>

namespace surereel::detail {
namespace {

struct Chromaticity {
  double x;
  double y;
};

struct Primaries {
  int number;
  std::array<Chromaticity, 3> rgb;
  Chromaticity white;
};

constexpr Chromaticity kD65{0.3127, 0.3290};
constexpr Chromaticity kIlluminantC{0.310, 0.316};

/// Table 2 of ITU-T H.273.
constexpr auto kPrimaries = std::to_array<Primaries>({
    {1, {{{0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}}}, kD65},
    {4, {{{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}}}, kIlluminantC},
    {5, {{{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}}}, kD65},
    {6, {{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}}}, kD65},
    {7, {{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}}}, kD65},
    {8, {{{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}}}, kIlluminantC},
    {9, {{{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}}}, kD65},
    {10, {{{1, 0}, {0, 1}, {0, 0}}}, {1.0 / 3, 1.0 / 3}},
    {11, {{{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}}, {0.314, 0.351}},
    {12, {{{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}}, kD65},
    {22, {{{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}}}, kD65},
});

}  // namespace

Triple operator*(const Matrix3& matrix, const Triple& column) {
  Triple result{};
  for (int i = 0; i < 9; ++i) result[i / 3] += matrix[i / 3][i % 3] * column[i % 3];
  return result;
}

Matrix3 operator*(const Matrix3& left, const Matrix3& right) {
  Matrix3 result{};
  for (int column = 0; column < 3; ++column) {
    const Triple product = left * Triple{right[0][column], right[1][column], right[2][column]};
    for (int row = 0; row < 3; ++row) result[row][column] = product[row];
  }
  return result;
}

Matrix3 inverse(const Matrix3& matrix) {
  const auto cofactor = [&](int row, int column) {
    const auto at = [&](int down, int across) {
      return matrix[(row + down) % 3][(column + across) % 3];
    };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  double determinant = 0;
  for (int column = 0; column < 3; ++column) determinant += matrix[0][column] * cofactor(0, column);
  Matrix3 result{};
  for (int i = 0; i < 9; ++i) result[i / 3][i % 3] = cofactor(i % 3, i / 3) / determinant;
  return result;
}

std::optional<Matrix3> rgb_to_xyz(int primaries, White white) {
  const auto* found = std::ranges::find(kPrimaries, primaries, &Primaries::number);
  if (found == kPrimaries.end()) return std::nullopt;
  Matrix3 matrix{};
  for (int c = 0; c < 3; ++c) {
    const auto [x, y] = found->rgb[c];
    matrix[0][c] = x;
    matrix[1][c] = y;
    matrix[2][c] = 1 - x - y;
  }
  const auto [x, y] = white == White::Own ? found->white : kD65;
  const Triple amounts = inverse(matrix) * Triple{x / y, 1, (1 - x - y) / y};
  for (int i = 0; i < 9; ++i) matrix[i / 3][i % 3] *= amounts[i % 3];
  return matrix;
}

}  // namespace surereel::detail
