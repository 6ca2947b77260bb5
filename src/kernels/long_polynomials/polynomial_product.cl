// The schoolbook method. An item is a run of RUN words of one product, and sums one column of words after another.

KERNEL(u64 first_item, u32 items, ARRAY(a), u64 a_words, ARRAY(b), u64 b_words, ARRAY(out)) {
  OPEN(const u64, a);
  OPEN(const u64, b);
  OPEN(u64, out);
  const u64 words = a_words + b_words, runs = (words + RUN - 1) / RUN;
  FOR_EACH_ITEM(item, items) {
    const u64 row = (first_item + item) / runs, start = (first_item + item) % runs * RUN;
    GLOBAL const u64* const x = a + row * a_words;
    GLOBAL const u64* const y = b + row * b_words;
    u64 carry = 0;
    NO_UNROLL for (u64 column = start > 0 ? start - 1 : 0; column < start + RUN && column < words; ++column) {
      u128 sum = {carry, 0};
      NO_UNROLL for (u64 i = column < b_words ? 0 : column - b_words + 1; i <= column && i < a_words; ++i) {
        const u128 term = clmul_64(x[i], y[column - i]);
        sum.low ^= term.low;
        sum.high ^= term.high;
      }
      if (column >= start) out[row * words + column] = sum.low;
      carry = sum.high;
    }
  }
}
