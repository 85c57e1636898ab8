import { InputError } from "@/lib/model/errors";
import { BitReader, BitWriter } from "./bits";
import { readColumn, writeColumn } from "./column";
import { joinStretches, type Series, type Stretch } from "./series";

const BLOCK_VERSION = 1;

export interface EncodedBlock {
  /** The times of its first and last samples. */
  fromMs: number;
  toMs: number;
  body: Uint8Array;
}

/**
 * A block is a version byte, a section that holds a section for each subject, and the names of the
 * subjects and fields as JSON. A reader decodes only the subjects that it wants.
 */
export function encodeBlock(subjects: Iterable<[string, Series]>): EncodedBlock {
  const out = new BitWriter();
  const subjectNames: string[] = [];
  const fieldNumbers = new Map<string, number>();
  let fromMs = Number.POSITIVE_INFINITY;
  let toMs = Number.NEGATIVE_INFINITY;

  const writeSeries = ({ times, fields }: Series): void => {
    const { length } = times;
    out.unsigned(length);
    writeColumn(out, times, 0, length);
    out.unsigned(fields.size);
    for (const [name, values] of fields) {
      if (!fieldNumbers.has(name)) fieldNumbers.set(name, fieldNumbers.size);
      out.unsigned(fieldNumbers.get(name) as number);
      out.unsigned(values.length / length);
      for (let from = 0; from < values.length; from += length) writeColumn(out, values, from, length);
    }
    fromMs = Math.min(fromMs, times[0]);
    toMs = Math.max(toMs, times[length - 1]);
  };

  out.bits(BLOCK_VERSION, 8);
  out.section(() => {
    for (const [name, series] of subjects) {
      subjectNames.push(name);
      out.section(() => writeSeries(series));
    }
  });
  out.section(() => out.bytes(Buffer.from(JSON.stringify([subjectNames, [...fieldNumbers.keys()]]))));
  return { fromMs, toMs, body: out.finish() };
}

export interface Block {
  subjects: string[];
  /** With `lastField`, the fields that follow it are left out. Those before it cannot be passed over. */
  stretch(subject: string, lastField?: string): Stretch | undefined;
}

const utf8 = new TextDecoder();

function readStretch(input: BitReader, fieldNames: string[], lastField?: string): Stretch {
  const length = input.unsigned();
  const times = new Float64Array(length);
  readColumn(input, times, 0, length);
  const fieldsAt = input.position;
  return {
    times,
    copyInto(fieldOf, offset, stride) {
      input.position = fieldsAt;
      for (let left = input.unsigned(); left > 0; left--) {
        const name = fieldNames[input.unsigned()];
        const columns = input.unsigned();
        const values = fieldOf(name, columns);
        for (let column = 0; column < columns; column++) readColumn(input, values, offset + column * stride, length);
        if (name === lastField) return;
      }
    },
  };
}

export function openBlock(body: Uint8Array): Block {
  const input = new BitReader(body);
  const version = input.bits(8);
  if (version !== BLOCK_VERSION) {
    throw new InputError(`The store holds history of format ${version}, which needs a newer version of Streamgauge.`);
  }
  const seriesEnd = input.section();
  const starts: number[] = [];
  while (input.position < seriesEnd) {
    const end = input.section();
    starts.push(input.position);
    input.position = end;
  }
  const namesEnd = input.section();
  const names = utf8.decode(input.bytes((namesEnd - input.position) / 8));
  const [subjects, fieldNames]: string[][] = JSON.parse(names);
  return {
    subjects,
    stretch(subject, lastField) {
      const index = subjects.indexOf(subject);
      if (index < 0) return undefined;
      input.position = starts[index];
      return readStretch(input, fieldNames, lastField);
    },
  };
}

/** All that some blocks hold of one subject. Only the times are decoded so far. */
export function stretchesIn(blocks: Block[], subject: string, lastField?: string): Stretch[] {
  return blocks.map((block) => block.stretch(subject, lastField)).filter((stretch) => stretch !== undefined);
}

export function seriesIn(blocks: Block[], subject: string): Series {
  return joinStretches(stretchesIn(blocks, subject));
}
