// Multiplies by a tone whose phase is in 2^-64 of a turn. With no x, it writes the tone.

KERNEL(u32 n, ARRAY(x), u64 phase, u64 phase_step, ARRAY(out)) {
  OPEN(const cf32, x);
  OPEN(cf32, out);
  FOR_EACH_ITEM(i, n) {
    const cf32 tone = tone_at(phase + i * phase_step);
    cf32 result = tone;
    if (x_memory != 0) {
      const cf32 sample = x[i];
      result.re = fma(sample.re, tone.re, -(sample.im * tone.im));
      result.im = fma(sample.re, tone.im, sample.im * tone.re);
    }
    out[i] = result;
  }
}
