#pragma once

/// Marks the public interface. Everything else in the library is hidden.
#define SUREREEL_API __attribute__((visibility("default")))
