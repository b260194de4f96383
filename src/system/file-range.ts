import fs from 'node:fs';

/** The bytes of an open file, from an offset to its end. A negative offset counts back from the end. */
export function bytesFrom(descriptor: number, offset: number): Buffer {
  const { size } = fs.fstatSync(descriptor);
  const start = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
  const buffer = Buffer.alloc(size - start);
  return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, start));
}

/** Like `bytesFrom`, for a file that is not open. */
export function readFrom(file: string, offset: number): Buffer {
  const descriptor = fs.openSync(file, 'r');
  try {
    return bytesFrom(descriptor, offset);
  } finally {
    fs.closeSync(descriptor);
  }
}
