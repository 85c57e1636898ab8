import { type BitReader, type BitWriter, unzigzag, zigzag } from "./bits";
import { readRiceSums, writeRice } from "./rice";

const DECIMALS_BITS = 3;
const SCALES = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
/** In place of a number of decimals: the values are too large for exact differences, and are kept as they are. */
const VERBATIM = 7;
const LARGEST_SCALED = 2 ** 49;
/** With a fraction, a value keeps at least four significant digits, down to millionths. */
const FOUR_DIGITS = 1000;

/** Working space, since an array for each of 100,000 columns would cost more than coding them. */
let known = new Float64Array(0);
let skips = new Float64Array(0);

function reserve(count: number): void {
  if (known.length >= count) return;
  known = new Float64Array(count);
  skips = new Float64Array(count);
}

/** Moves the values that are not `blank` to the front of `known`, and writes where they were. */
function writeWithout(out: BitWriter, count: number, blank: number): number {
  let kept = 0;
  let skipped = 0;
  for (let index = 0; index < count; index++) {
    if (known[index] === blank) {
      skipped++;
    } else {
      known[kept] = known[index];
      skips[kept++] = skipped;
      skipped = 0;
    }
  }
  out.unsigned(kept);
  writeRice(out, skips, kept);
  return kept;
}

function decimalsFor(count: number): number {
  let largest = 0;
  let decimals = 0;
  for (let index = 0; index < count; index++) {
    const size = Math.abs(known[index]);
    if (size > largest) largest = size;
    if (size === Math.floor(size)) continue;
    while (decimals < SCALES.length - 1 && size * SCALES[decimals] < FOUR_DIGITS) decimals++;
  }
  return largest * SCALES[decimals] < LARGEST_SCALED ? decimals : VERBATIM;
}

function writeKnown(out: BitWriter, count: number): void {
  const decimals = decimalsFor(count);
  out.bits(decimals, DECIMALS_BITS);
  if (decimals === VERBATIM) {
    out.bytes(new Uint8Array(known.buffer, 0, 8 * count));
    return;
  }

  const scale = SCALES[decimals];
  let previous = Math.round(known[0] * scale);
  out.unsigned(zigzag(previous));
  if (count === 1) return;

  let still = 0;
  for (let index = 1; index < count; index++) {
    const value = Math.round(known[index] * scale);
    known[index - 1] = value - previous;
    if (value === previous) still++;
    previous = value;
  }
  // A commit that moves once a checkpoint is cheaper as its moves and their places.
  const sparse = still > count / 8;
  out.bits(Number(sparse), 1);
  writeRice(out, known, sparse ? writeWithout(out, count - 1, 0) : count - 1);
}

/** Writes `count` values from `from` on. Whole numbers are exact; what is not finite is marked as missing. */
export function writeColumn(out: BitWriter, values: Float64Array, from: number, count: number): void {
  reserve(count);
  let complete = true;
  for (let index = 0; index < count; index++) {
    const finite = Number.isFinite(values[from + index]);
    known[index] = finite ? values[from + index] : Number.POSITIVE_INFINITY;
    complete &&= finite;
  }
  out.bits(Number(complete), 1);
  const present = complete ? count : writeWithout(out, count, Number.POSITIVE_INFINITY);
  if (present > 0) writeKnown(out, present);
}

/** Reads what `writeWithout` wrote: for each value that it kept, how many blanks came before it in all. */
function readBlanks(input: BitReader, blanks: Float64Array): number {
  const kept = input.unsigned();
  readRiceSums(input, blanks, 0, kept, 0);
  return kept;
}

/** Reads the moves of a value that mostly rests, and repeats it between them. */
function readMoves(input: BitReader, values: Float64Array, from: number, count: number, first: number): void {
  const moves = readBlanks(input, skips);
  readRiceSums(input, known, 0, moves, first);
  if (moves === 0) {
    values.fill(first, from, from + count);
    return;
  }
  let value = first;
  for (let move = 0, index = from; move <= moves; move++) {
    const end = from + (move < moves ? move + skips[move] : count);
    while (index < end) values[index++] = value;
    if (move < moves) value = known[move];
  }
}

function readKnown(input: BitReader, values: Float64Array, from: number, count: number): void {
  const decimals = input.bits(DECIMALS_BITS);
  if (decimals === VERBATIM) {
    new Uint8Array(values.buffer, values.byteOffset).set(input.bytes(8 * count), 8 * from);
    return;
  }
  const first = unzigzag(input.unsigned());
  values[from] = first;
  if (count > 1) (input.bits(1) ? readMoves : readRiceSums)(input, values, from + 1, count - 1, first);
  if (decimals > 0) for (let index = from; index < from + count; index++) values[index] /= SCALES[decimals];
}

/** Reads `count` values into `values` from `from` on, with NaN for those that are missing. */
export function readColumn(input: BitReader, values: Float64Array, from: number, count: number): void {
  reserve(count);
  if (input.bits(1)) {
    readKnown(input, values, from, count);
    return;
  }
  const blanks = new Float64Array(count);
  const present = new Float64Array(readBlanks(input, blanks));
  if (present.length > 0) readKnown(input, present, 0, present.length);
  values.fill(Number.NaN, from, from + count);
  for (let index = 0; index < present.length; index++) values[from + index + blanks[index]] = present[index];
}
