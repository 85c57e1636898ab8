import { type BitReader, type BitWriter, STEP_BITS, unzigzag, zigzag } from "./bits";

const CHUNK = 64;
const WIDTH_BITS = 6;
/** In place of a width: every value of the chunk equals its centre. */
const ALL_EQUAL = 63;
/** A quotient this large marks a value that is written in full. */
const ESCAPE = 12;
/** Up to this width, a quotient and its remainder fit in one step. */
const NARROW = STEP_BITS - ESCAPE;

function writeChunk(out: BitWriter, values: Float64Array, from: number, to: number, centre: number): void {
  let spread = 0;
  for (let index = from; index < to; index++) spread += zigzag(values[index] - centre);
  if (spread === 0) {
    out.bits(ALL_EQUAL, WIDTH_BITS);
    return;
  }

  const width = Math.max(0, Math.round(Math.log2((0.8 * spread) / (to - from))));
  const divisor = 2 ** width;
  out.bits(width, WIDTH_BITS);
  for (let index = from; index < to; index++) {
    const value = zigzag(values[index] - centre);
    const quotient = Math.floor(value / divisor);
    if (quotient >= ESCAPE) {
      out.bits(1 << ESCAPE, ESCAPE + 1);
      out.unsigned(value);
    } else if (width <= NARROW) {
      out.bits((((value & (divisor - 1)) << 1) | 1) << quotient, quotient + 1 + width);
    } else {
      out.bits(1 << quotient, quotient + 1);
      out.wide(value - quotient * divisor, width);
    }
  }
}

/**
 * Writes whole numbers as their distances from the mean of each chunk, in a Rice code. For the
 * growth of an offset at each poll, that is close to the size of its noise alone.
 */
export function writeRice(out: BitWriter, values: Float64Array, count: number): void {
  let previous = 0;
  for (let from = 0; from < count; from += CHUNK) {
    const to = Math.min(count, from + CHUNK);
    let sum = 0;
    for (let index = from; index < to; index++) sum += values[index];
    const centre = Math.round(sum / (to - from));
    out.unsigned(zigzag(centre - previous));
    writeChunk(out, values, from, to, centre);
    previous = centre;
  }
}

/** Gives the last sum. */
function readChunk(
  input: BitReader,
  sums: Float64Array,
  from: number,
  to: number,
  centre: number,
  first: number,
): number {
  const width = input.bits(WIDTH_BITS);
  let sum = first;
  if (width === ALL_EQUAL) {
    for (let index = from; index < to; index++) {
      sum += centre;
      sums[index] = sum;
    }
    return sum;
  }
  const mask = (1 << width) - 1;
  const quickBelow = width <= NARROW ? ESCAPE : 0;
  for (let index = from; index < to; index++) {
    // Narrow values have a loop of their own, small enough that all it needs stays in integer registers.
    let position = input.position | 0;
    let quotient = 0;
    for (; index < to; index++) {
      const next = input.peek(position);
      quotient = 31 - Math.clz32(next & (-next | 0));
      if (quotient >= quickBelow) break;
      const value = (quotient << width) | (((next >> quotient) >> 1) & mask);
      position = (position + 1 + width + quotient) | 0;
      sum += centre + ((value >> 1) ^ -(value & 1));
      sums[index] = sum;
    }
    input.position = position;
    if (index === to) break;
    input.position += quotient + 1;
    sum += centre + unzigzag(quotient < ESCAPE ? quotient * 2 ** width + input.wide(width) : input.unsigned());
    sums[index] = sum;
  }
  return sum;
}

/**
 * Reads `count` numbers as their running sum, which starts at `first`, into `sums` from `from` on.
 * Every reader wants that, and a second pass would take half as long again.
 */
export function readRiceSums(input: BitReader, sums: Float64Array, from: number, count: number, first: number): void {
  let centre = 0;
  let sum = first;
  for (let done = 0; done < count; done += CHUNK) {
    centre += unzigzag(input.unsigned());
    sum = readChunk(input, sums, from + done, from + Math.min(count, done + CHUNK), centre, sum);
  }
}
