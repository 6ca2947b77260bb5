// exp(2 pi j phase), where the phase is in 2^-64 of a turn.

FUNCTION cf32 tone_at(u64 phase) {
  // Half turns come off exactly, which leaves an angle that a float holds closely.
  const u32 turns = (u32)(phase >> 32);
  const u32 half_turn = (turns + 0x40000000u) & 0x80000000u;
  f32 sine, cosine;
  sine_and_cosine((f32)(i32)(turns - half_turn) * (PI * 0x1p-31f), false, &sine, &cosine);
  const cf32 tone = {flipped(cosine, half_turn), flipped(sine, half_turn)};
  return tone;
}
