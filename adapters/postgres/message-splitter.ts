/** Takes the payloads of `CopyData` messages in place. `view` is valid only during the call. */
export interface CopyDataReader {
  read(view: DataView, start: number, end: number): void;
  /** Sees the beginning of a payload that is still arriving, and may throw to refuse it. */
  preview(view: DataView, start: number, end: number): void;
}

const COPY_DATA = 0x64;
/** A type byte, then a length that counts itself. */
const HEADER_BYTES = 5;
const NOTHING = new Uint8Array(0);

/**
 * Cuts a server's bytes into protocol messages, ahead of `pg`'s own parser. That one makes three
 * objects for each copied row, and buffers a row of any size before anyone can refuse it.
 */
export class MessageSplitter {
  /** Receives `CopyData`, which is dropped while there is no reader. */
  reader: CopyDataReader | undefined;
  readonly #forward: (message: Uint8Array) => void;
  #held = NOTHING;
  #heldBytes = 0;

  /** `forward` receives every other message, whole. */
  constructor(forward: (message: Uint8Array) => void) {
    this.#forward = forward;
  }

  push(chunk: Uint8Array): void {
    let at = this.#heldBytes > 0 ? this.#continueHeld(chunk) : 0;
    const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
    while (at + HEADER_BYTES <= chunk.length) {
      const end = at + messageBytes(view, at);
      if (end > chunk.length) break;
      this.#deliver(view, at, end);
      at = end;
    }
    this.#hold(chunk.subarray(at));
    if (this.#heldBytes > HEADER_BYTES && this.#held[0] === COPY_DATA) {
      this.reader?.preview(new DataView(this.#held.buffer), HEADER_BYTES, this.#heldBytes);
    }
  }

  /** Adds what `chunk` has of the held message, and returns how many bytes that was. */
  #continueHeld(chunk: Uint8Array): number {
    let taken = this.#hold(chunk.subarray(0, Math.max(0, HEADER_BYTES - this.#heldBytes)));
    if (this.#heldBytes < HEADER_BYTES) return taken;
    const size = messageBytes(new DataView(this.#held.buffer), 0);
    taken += this.#hold(chunk.subarray(taken, taken + size - this.#heldBytes));
    if (this.#heldBytes === size) {
      const view = new DataView(this.#held.buffer);
      this.#held = NOTHING;
      this.#heldBytes = 0;
      this.#deliver(view, 0, size);
    }
    return taken;
  }

  #hold(bytes: Uint8Array): number {
    const needed = this.#heldBytes + bytes.length;
    if (needed > this.#held.length) {
      const larger = new Uint8Array(2 * needed);
      larger.set(this.#held);
      this.#held = larger;
    }
    this.#held.set(bytes, this.#heldBytes);
    this.#heldBytes = needed;
    return bytes.length;
  }

  #deliver(view: DataView, start: number, end: number): void {
    if (view.getUint8(start) === COPY_DATA) this.reader?.read(view, start + HEADER_BYTES, end);
    else this.#forward(new Uint8Array(view.buffer, view.byteOffset + start, end - start));
  }
}

function messageBytes(view: DataView, at: number): number {
  const size = 1 + view.getInt32(at + 1);
  if (size < HEADER_BYTES) throw new RangeError("malformed message");
  return size;
}
