const MEGABYTE = 1024 * 1024;

/** Loki holds no more of one file in memory. */
export const MAX_READ_BYTES = 16 * MEGABYTE;

/** GitHub refuses a push that holds a larger file, unless that file is in Git LFS. */
export const MAX_PUSHED_BYTES = 100 * MEGABYTE;

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / MEGABYTE)} MB`;

/** Says that a file is too large to push. */
export const tooLargeToPush = (file: string, bytes: number): string =>
  `${file} is ${megabytes(bytes)}, and a forge such as GitHub refuses a file over ${megabytes(MAX_PUSHED_BYTES)}.`;

export const LARGE_FILE_REMEDY = 'Remove it, make it at run time, or track it with Git LFS.';
