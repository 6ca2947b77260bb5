// Up to ROWS parity shards. A product is the sum of the multiples x, 2x, 4x and so on that the
// bits of its weight choose, and all the rows share those multiples.

// Multiplies each byte by x, modulo 0x11D.
FUNCTION u32 doubled_bytes(u32 x) { return (x & 0x7F7F7F7Fu) << 1 ^ (x >> 7 & 0x01010101u) * 0x1Du; }

KERNEL(u32 n, ARRAY(weights), u32 weights_stride, u32 sources, u32 rows, ARRAY(data), u64 data_stride, ARRAY(out), u64 out_stride) {
  OPEN(const u8, weights);
  OPEN(const Word, data);
  OPEN(Word, out);
  FOR_EACH_ITEM(i, n) {
    u32 sums[ROWS];
    UNROLL for (u32 row = 0; row < ROWS; ++row) sums[row] = 0;
    for (u32 source = 0; source < sources; ++source) {
      u32 multiple = data[source * data_stride + i], weight[ROWS];
      UNROLL for (u32 row = 0; row < ROWS; ++row) weight[row] = weights[source * weights_stride + min(row, rows - 1)];
      UNROLL for (u32 bit = 0; bit < 8; ++bit) {
        UNROLL for (u32 row = 0; row < ROWS; ++row) sums[row] ^= multiple & (0 - (weight[row] >> bit & 1));
        multiple = doubled_bytes(multiple);
      }
    }
    UNROLL for (u32 row = 0; row < ROWS; ++row) {
      if (row < rows) out[row * out_stride + i] = (Word)sums[row];
    }
  }
}
