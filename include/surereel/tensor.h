#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "surereel/export.h"

namespace surereel {

enum class DType { UInt8, UInt16, Float32, Float16, BFloat16 };
enum class Device { Cpu };
using Shape = std::vector<std::int64_t>;

/// Supplies the memory of results, such as pinned memory. It may be called on any thread.
using Allocator = std::function<std::shared_ptr<void>(std::size_t bytes)>;

[[nodiscard]] SUREREEL_API std::size_t size_of(DType dtype);
/// As torch and numpy spell it: "uint8", "float32".
[[nodiscard]] SUREREEL_API std::string_view name_of(DType dtype);

/// An array with shared ownership: copies share the memory, which outlives the reader.
class SUREREEL_API Tensor {
 public:
  Tensor() = default;
  /// Wraps memory that `data` keeps alive. Strides count elements; none means contiguous.
  Tensor(std::shared_ptr<void> data, DType dtype, Shape shape, Shape strides = {});

  /// Uninitialised and contiguous. With no allocator it is pooled and 64-byte aligned.
  [[nodiscard]] static Tensor empty(DType dtype, Shape shape, const Allocator& allocator = {});

  [[nodiscard]] void* data() const noexcept { return data_.get(); }
  template <class T>
  [[nodiscard]] T* data_as() const noexcept {
    return static_cast<T*>(data_.get());
  }
  [[nodiscard]] const std::shared_ptr<void>& owner() const noexcept { return data_; }
  [[nodiscard]] DType dtype() const noexcept { return dtype_; }
  [[nodiscard]] Device device() const noexcept { return device_; }
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] const Shape& strides() const noexcept { return strides_; }

  /// False for a default-constructed tensor.
  [[nodiscard]] bool defined() const noexcept { return !shape_.empty(); }
  [[nodiscard]] std::int64_t element_count() const noexcept;
  [[nodiscard]] std::size_t byte_count() const;
  [[nodiscard]] bool is_contiguous() const;

  /// A view of one entry of the first axis.
  [[nodiscard]] Tensor operator[](std::int64_t index) const;

 private:
  std::shared_ptr<void> data_;
  DType dtype_ = DType::UInt8;
  Device device_ = Device::Cpu;
  Shape shape_;
  Shape strides_;
};

}  // namespace surereel
