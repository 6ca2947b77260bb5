// Each work-item makes one sample of the frames, which lie as [segment][input][column]. x is [time][input], and
// `places` says where each frame's segment starts in it.

KERNEL(u32 n, ARRAY(x), ARRAY(places), ARRAY(weights), u32 size, u32 inputs, u32 rows, ARRAY(out)) {
  OPEN(const f32, x);
  OPEN(const u32, places);
  OPEN(const f32, weights);
  OPEN(f32, out);
  FOR_EACH_ITEM(item, n) {
    // Neighbouring work-items read neighbouring inputs.
    const u32 input = item % inputs, column = item / inputs % size, frame = item / inputs / size * inputs + input;
    const u32 place = places[frame];
    LongSum total_re = {0, 0}, total_im = {0, 0};
    for (u32 row = 0; place != 0xFFFFFFFFu && row < rows; ++row) {
      const u32 k = row * size + column;
      GLOBAL const f32* const sample = x + ((u64)(place + k) * inputs + input) * PARTS;
      add_to(&total_re, weights[k] * sample[0]);
      if (PARTS == 2) add_to(&total_im, weights[k] * sample[PARTS - 1]);
    }
    GLOBAL f32* const sum = out + ((u64)frame * size + column) * PARTS;
    sum[0] = total_re.sum;
    if (PARTS == 2) sum[PARTS - 1] = total_im.sum;
  }
}
