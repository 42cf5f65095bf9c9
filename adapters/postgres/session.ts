import { Buffer } from "node:buffer";
import { connect as connectSocket, type Socket } from "node:net";
import type pg from "pg";
import { connect } from "./connection.ts";
import { type CopyDataReader, MessageSplitter } from "./message-splitter.ts";

/** A result row, in PostgreSQL's text form. */
export type TextRow = readonly (string | null)[];

/** The key that the server sent for cancelling. `pg` keeps it, but leaves it out of its types. */
type KeyedClient = pg.Client & { readonly processID: number; readonly secretKey: number };

const CANCEL_REQUEST_CODE = 80_877_102;
const CANCEL_TIMEOUT_MS = 1000;
/** A pause costs at least a timer's millisecond, and a query that arrives waits for the next one. */
const WORK_BETWEEN_PAUSES_MS = 9;

/**
 * One connection to the source. It speaks only the simple query protocol, which carries many
 * statements in one round trip and passes through any pooler.
 *
 * It takes over the socket's `data` listeners from `pg`, which is why `package.json` admits only
 * patch releases of that.
 */
export class Session {
  readonly #client: KeyedClient;
  readonly #socket: Socket;
  readonly #splitter: MessageSplitter;
  #queue: Promise<unknown> = Promise.resolve();
  #rejectRunning: ((reason: unknown) => void) | undefined;
  #paused = false;
  #afterChunk: (() => void) | undefined;
  #ended: { readonly reason: unknown; readonly closed: Promise<void> } | undefined;

  /** `onLost` is called if the connection ends other than by {@link Session.close}. */
  static async open(url: string, onLost: () => void): Promise<Session> {
    return new Session((await connect(url)) as KeyedClient, onLost);
  }

  private constructor(client: KeyedClient, onLost: () => void) {
    this.#client = client;
    this.#socket = client.connection.stream as Socket;
    const parsers = this.#socket.listeners("data");
    this.#splitter = new MessageSplitter((message) => {
      for (const parse of parsers) parse(Buffer.from(message));
    });
    // Bytes are pulled, because `pause()` and `resume()` can lose some on Deno 2.5.
    this.#socket.removeAllListeners("data").on("readable", () => this.#receive());
    client.on("error", (error) => {
      if (this.#ended) return;
      onLost();
      this.#ended = { reason: error, closed: Promise.resolve() };
      this.#socket.destroy();
    });
  }

  get usable(): boolean {
    return this.#ended === undefined;
  }

  /** Whether the server is at work on a statement. */
  get busy(): boolean {
    return this.#rejectRunning !== undefined;
  }

  /** The process id that the other end announced. A pooler makes one up. */
  get announcedProcessId(): number {
    return this.#client.processID;
  }

  /** Runs statements after those already sent, and returns the rows of them all. */
  run(sql: string): Promise<TextRow[]> {
    return this.#inTurn(() => this.#exchange(sql));
  }

  /**
   * Runs a `COPY … TO STDOUT`. The reader works inside the socket's handler, so the server is held
   * back when it gets ahead. If the reader throws or `pause` rejects, the session closes.
   */
  copy(sql: string, reader: CopyDataReader, pause?: () => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      this.#splitter.reader = reader;
      this.#afterChunk = pause && this.#pacer(pause);
      try {
        await this.#exchange(sql);
      } finally {
        this.#splitter.reader = undefined;
        this.#afterChunk = undefined;
      }
    });
  }

  /** Rejects whatever is pending with `reason`, stops it in the server, and disconnects. */
  close(reason: unknown = new Error("closed")): Promise<void> {
    this.#ended ??= { reason, closed: this.#disconnect(reason) };
    return this.#ended.closed;
  }

  async #disconnect(reason: unknown): Promise<void> {
    if (this.#rejectRunning) {
      this.#rejectRunning(reason);
      // A pooler forgets the key once its client has left, so the cancellation goes first.
      await this.#cancel();
    } else {
      void this.#client.end();
      await new Promise((resolve) => setTimeout(resolve));
    }
    this.#socket.destroy();
  }

  #cancel(): Promise<void> {
    const { host, port, processID, secretKey } = this.#client;
    const request = Buffer.alloc(16);
    for (const [index, field] of [16, CANCEL_REQUEST_CODE, processID, secretKey].entries()) {
      request.writeInt32BE(field | 0, 4 * index);
    }
    return new Promise((resolve) => {
      const socket = host.startsWith("/")
        ? connectSocket(`${host}/.s.PGSQL.${port}`)
        : connectSocket(port, this.#socket.remoteAddress ?? host);
      const timer = setTimeout(() => socket.destroy(), CANCEL_TIMEOUT_MS);
      socket.on("error", () => {});
      socket.on("close", () => resolve(clearTimeout(timer)));
      socket.resume().write(request);
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  #exchange(sql: string): Promise<TextRow[]> {
    return new Promise((resolve, reject) => {
      if (this.#ended) return reject(this.#ended.reason);
      const rows: TextRow[] = [];
      const settle = (how: () => void) => {
        this.#rejectRunning = undefined;
        how();
      };
      this.#rejectRunning = (reason) => settle(() => reject(reason));
      const submittable = {
        submit: (connection: pg.Connection) => connection.query(sql),
        handleDataRow: ({ fields }: { fields: TextRow }) => rows.push(fields),
        handleRowDescription() {},
        handleCommandComplete() {},
        handleReadyForQuery: () => settle(() => resolve(rows)),
        handleError: this.#rejectRunning,
      };
      this.#client.query(submittable);
    });
  }

  #receive(): void {
    try {
      while (this.usable && !this.#paused) {
        const chunk: Uint8Array | null = this.#socket.read();
        if (!chunk) return;
        this.#splitter.push(chunk);
        if (this.busy) this.#afterChunk?.();
      }
    } catch (error) {
      void this.close(error);
    }
  }

  #pacer(pause: () => Promise<void>): () => void {
    let resumedAt = performance.now();
    return () => {
      if (performance.now() - resumedAt < WORK_BETWEEN_PAUSES_MS) return;
      this.#paused = true;
      pause().then(
        () => {
          resumedAt = performance.now();
          this.#paused = false;
          this.#receive();
        },
        (error) => this.close(error),
      );
    };
  }
}
