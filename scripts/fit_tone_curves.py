"""Print the coefficients of video/convert/cpu/kernels/tone_curves-inl.h, and each fit's error."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

POINTS = 2000
M1, M2, C1, C2, C3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
PEAK, WHITE = 0.1, 0.0203  # of 10,000 cd/m²
OCTAVE = 2048
LEVELS_IN_AN_OCTAVE = 255 * np.log(2) / 2.4  # near white


def pq_to_light(signal: Floats) -> Floats:
    root = signal ** (1 / M2)
    return np.asarray((np.maximum(root - C1, 0) / (C2 - C3 * root)) ** (1 / M1))


def light_to_pq(light: Floats) -> Floats:
    return np.asarray(((C1 + C2 * light**M1) / (1 + C3 * light**M1)) ** M2)


def powers(x: Floats, first: int, last: int) -> Floats:
    return np.stack([x**power for power in range(first, last + 1)], axis=1)


def fit(name: str, above: Floats, below: Floats, y: Floats, weight: Floats, scale: int = 0) -> None:
    """Minimise the greatest weighted error of (above @ a) / (1 + below @ b), by Lawson's method."""
    emphasis, divisor = np.ones(POINTS), np.ones(POINTS)
    for _ in range(300):
        rows = weight * np.sqrt(emphasis) / np.abs(divisor)
        basis = np.hstack([above, -y[:, None] * below]) * rows[:, None]
        a, b = np.split(np.linalg.lstsq(basis, y * rows, rcond=None)[0], [above.shape[1]])
        divisor = 1 + below @ b
        error = np.abs(above @ a / divisor - y) * weight
        emphasis = emphasis * np.sqrt(error) + 1e-300
        emphasis /= emphasis.sum()
    words = [f"{each * scale:.0f}" if scale else f"{each:.9g}F" for each in (*a, *b)]
    print(f"{name}: {', '.join(words)} (error {error.max():.2g})")


def main() -> None:
    none = np.empty((POINTS, 0))

    x = np.linspace(0.002, 1, POINTS)
    light = pq_to_light(x * x)
    y = light**0.25
    weight = 4 * y**3 / np.maximum(light, 0.0005)
    weight = np.maximum(weight, (light < 1e-6) * 0.0085 * (light / WHITE) ** (1 / 2.4) / y)
    above, below = x[:, None] * powers(x - 0.5, 0, 4), powers(x - 0.5, 1, 4)
    fit("decode_pq, as a share of light", above, below, y, weight)

    x = np.linspace(0, 0.5, POINTS)
    y = np.sqrt((np.exp((x + 0.5 - 0.55991073) / 0.17883277) + 0.28466892) / 4)
    fit("decode_hlg, as a share of light", powers(x, 2, 6), none, y - x - 0.5, 2 / y)

    in_levels = np.full(POINTS, LEVELS_IN_AN_OCTAVE)
    x = np.linspace(-1, 1, POINTS)
    y = np.log2(1.5 + x / 2) - (x + 1) / 2
    fit("exact_log, in levels", powers(x, 0, 3), none, y, in_levels, OCTAVE)

    # ITU-R BT.2390's EETF, with both black levels at zero.
    black, peak, white = light_to_pq(np.array([0, PEAK, WHITE]))
    top = (white - black) / (peak - black)
    knee = 1.5 * top - 0.5
    t = np.linspace(0, 1, POINTS)
    spline = ((2 * t - 3) * t * t + 1) * knee + ((t - 2) * t + 1) * t * (1 - knee)
    spline += (3 - 2 * t) * t * t * top
    x, y = (
        np.log2(pq_to_light(signal * (peak - black) + black))
        for signal in (knee + t * (1 - knee), spline)
    )
    print(f"the knee is {x[0]:.6f} octaves, and {x[-1] - x[0]:.6f} below the peak")
    at_the_end = np.append(np.ones(POINTS - 1), 30)
    above = powers((x - x[0]) / 4, 1, 4)
    fit("sdr_gain, in levels", above, none, y - y[0], in_levels * at_the_end, OCTAVE)

    x = np.linspace(-1, 1, POINTS)
    y = 2 ** ((x - 1) * 16 / 2.4 / 8)
    weight = 255 * 8 * y**7 * at_the_end
    fit("encode_sdr, in levels", powers(x, 0, 3), none, y, weight, 1 << 15)


if __name__ == "__main__":
    main()
