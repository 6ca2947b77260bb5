// Multiplies each spectrum by its input's gain and its delay's slope of phase. Phases are in 2^-64 of a turn.

typedef struct ALIGNED(8) { u64 at_zero, per_bin; cf32 gain; } Steering;

KERNEL(u32 n, ARRAY(steerings), u32 bins, u32 first_negative, ARRAY(spectra)) {
  OPEN(const Steering, steerings);
  OPEN(cf32, spectra);
  FOR_EACH_ITEM(item, n) {
    const Steering steering = steerings[item / bins];
    const u32 bin = item % bins;
    const i64 frequency = bin < first_negative ? (i64)bin : (i64)bin - (i64)bins;
    const cf32 tone = tone_at(steering.at_zero + (u64)frequency * steering.per_bin);
    const cf32 gain = steering.gain, x = spectra[item];
    const cf32 factor = {fma(gain.re, tone.re, -(gain.im * tone.im)), fma(gain.re, tone.im, gain.im * tone.re)};
    const cf32 result = {fma(x.re, factor.re, -(x.im * factor.im)), fma(x.re, factor.im, x.im * factor.re)};
    spectra[item] = result;
  }
}
