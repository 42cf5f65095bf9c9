import { Buffer } from "node:buffer";
import process from "node:process";
import { SetupError } from "../../src/errors.ts";
import { MAX_REQUEST_BYTES } from "../../src/tools/arguments.ts";

const NEWLINE = 0x0a;

/** All of standard input, as text. */
export async function readStandardInput(): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_REQUEST_BYTES) {
      throw new SetupError(`Standard input is over ${MAX_REQUEST_BYTES} bytes.`);
    }
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new SetupError("Standard input is not UTF-8 text.");
  }
}

/** Splits a stream into lines. One over the request limit is skipped unread, and is `undefined`. */
export async function* boundedLines(
  input: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array | undefined> {
  let parts: Uint8Array[] = [];
  let size = 0;
  const add = (part: Uint8Array) => {
    size += part.length;
    if (size <= MAX_REQUEST_BYTES) parts.push(part);
  };
  const take = () => {
    const line = size <= MAX_REQUEST_BYTES ? Buffer.concat(parts) : undefined;
    parts = [];
    size = 0;
    return line;
  };
  for await (const chunk of input) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      start = end + 1;
      yield take();
    }
    add(chunk.subarray(start));
  }
  if (size > 0) yield take();
}
