import { stateQuery } from "./live-relation.ts";
import type { TextTraits } from "./pushdown/text-conditions.ts";
import { Session } from "./session.ts";

/** What a connection found out about its server when it was opened. */
export interface ServerTraits extends TextTraits {
  /** Whether it has a backend to itself, and so has prepared {@link PREPARED_STATE_QUERY}. */
  readonly direct: boolean;
  readonly standby: boolean;
  /** Whether a running statement can notice that its client has gone. */
  readonly watchesClient: boolean;
}

/** Planning that query costs several times as much as running it, and every read runs it. */
export const PREPARED_STATE_QUERY = "weir_relation_state";

/** Stops the backend soon after a killed process has left it without a client. */
export const WATCH_CLIENT = "SET LOCAL client_connection_check_interval = 200";

interface Member {
  readonly session: Session;
  readonly traits: ServerTraits;
}

export interface Lease extends Member {
  /** Hands the session back. It must be outside a transaction once its queue is empty. */
  release(): void;
}

/** The source's connections: opened when first needed, and kept. */
export class SessionPool {
  readonly #url: string;
  readonly #all = new Set<Session>();
  readonly #free: Member[] = [];
  #losses = 0;
  #closed = false;

  constructor(url: string) {
    this.#url = url;
  }

  /** How many connections have broken. A crash and recovery shows in little else. */
  get losses(): number {
    return this.#losses;
  }

  /** A session of the caller's own. Until its release, aborting `signal` closes it. */
  async lease(signal: AbortSignal): Promise<Lease> {
    signal.throwIfAborted();
    let free = this.#free.pop();
    while (free && !free.session.usable) free = this.#free.pop();
    const member = free ?? (await this.#open(signal));
    const abort = () => void member.session.close(signal.reason);
    signal.addEventListener("abort", abort);
    return {
      ...member,
      release: () => {
        signal.removeEventListener("abort", abort);
        this.#free.push(member);
      },
    };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#all].map((session) => session.close()));
  }

  /** Gives up at once when aborted. The connection is then kept for the next caller. */
  #open(signal: AbortSignal): Promise<Member> {
    return new Promise((resolve, reject) => {
      const abort = () => reject(signal.reason);
      signal.addEventListener("abort", abort);
      this.#connect()
        .then((member) => (signal.aborted ? this.#free.push(member) : resolve(member)), reject)
        .finally(() => signal.removeEventListener("abort", abort));
    });
  }

  async #connect(): Promise<Member> {
    for (const old of this.#all) if (!old.usable) this.#all.delete(old);
    const session = await Session.open(this.#url, () => this.#losses++);
    this.#all.add(session);
    try {
      if (this.#closed) throw new Error("closed");
      return { session, traits: await greet(session) };
    } catch (error) {
      await session.close();
      throw error;
    }
  }
}

async function greet(session: Session): Promise<ServerTraits> {
  const [row = []] = await session.run(`
    SELECT pg_backend_pid() = ${session.announcedProcessId}, pg_is_in_recovery(),
      getdatabaseencoding() = 'UTF8', lower('I') = 'i'`);
  const [direct = false, standby = false, utf8 = false, foldsAscii = false] = row.map(
    (field) => field === "t",
  );
  // The setting is unknown before PostgreSQL 14, and refused on some operating systems.
  const watchesClient = await session.run(`${WATCH_CLIENT}; SELECT`).then(
    () => true,
    () => false,
  );
  if (direct) {
    await session.run(`PREPARE ${PREPARED_STATE_QUERY} (name, name) AS ${stateQuery("$1", "$2")}`);
  }
  return { direct, standby, utf8, foldsAscii, watchesClient };
}
