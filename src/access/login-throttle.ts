import { NS_PER_SECOND } from "../clock.ts";
import { placeholders } from "../state/insert-rows.ts";
import type { Statement, StateRow } from "../state/state-store.ts";
import { greatest } from "../values/integers.ts";
import type { AccessParts } from "./access-parts.ts";
import { digest } from "./secrets.ts";
import { readInteger } from "./stored-rows.ts";

/**
 * Each allowance lets `burst` guesses through at once, and then one each `interval`. A refused guess
 * costs nothing, so nobody waits longer than one interval after the guessing stops.
 */
const ALLOWANCES = {
  pair: { burst: 10n, interval: 30n * NS_PER_SECOND },
  account: { burst: 30n, interval: 15n * NS_PER_SECOND },
  address: { burst: 50n, interval: 2n * NS_PER_SECOND },
};

/** For this long after a login, others' guesses cannot shut that account out of that place. */
export const FAMILIAR_SECONDS = 30 * 86_400;
const FAMILIAR_FOR = BigInt(FAMILIAR_SECONDS) * NS_PER_SECOND;

/** Where a guess comes from. */
export interface Origin {
  /** The client's network address, where the transport knows it. */
  readonly address?: string | undefined;
  /** A random secret that a browser keeps. It tells apart clients that share a proxy's address. */
  readonly device?: string | undefined;
}

export type Guess =
  | { readonly allowed: false; readonly retryAfterSeconds: number }
  /** Run `refund` if the password was right. */
  | { readonly allowed: true; refund(): Statement[] };

/**
 * Pays for one guess before its password is checked, so that parallel guesses cannot outrun the
 * count. The count is in the state store, shared by every instance, and the same for a name that
 * has no account.
 */
export async function payForGuess(
  parts: AccessParts,
  name: string,
  { address = "", device }: Origin,
): Promise<Guess> {
  const { state, tenant, clock, signingKey } = parts;
  // Keyed, because people type passwords into the email field.
  const markOf = (...of: string[]) => digest(JSON.stringify([signingKey, ...of]));
  const network = networkOf(address);
  const marks = await Promise.all([
    markOf("pair", name, network),
    markOf("account", name),
    markOf("address", network),
    markOf("familiar", name, network),
    markOf("device pair", name, device ?? ""),
    markOf("familiar device", name, device ?? ""),
  ]);
  const [pair, account, from, familiar, devicePair, familiarDevice] = marks;
  const select = {
    sql: `SELECT mark, clears_at FROM weir.login_marks
          WHERE tenant_id = ? AND mark IN (${placeholders(marks.length)})`,
    args: [tenant, ...marks],
  };

  function assess(rows: readonly StateRow[]) {
    const now = clock.now();
    const owed = (mark: string) =>
      greatest(0n, readInteger(rows.find((row) => row.mark === mark)?.clears_at) - now);
    const shared = [
      { mark: account, ...ALLOWANCES.account },
      { mark: from, ...ALLOWANCES.address },
    ];
    const isKnownDevice = owed(familiarDevice) > 0n;
    const charges = [
      { mark: isKnownDevice ? devicePair : pair, ...ALLOWANCES.pair },
      ...(isKnownDevice || owed(familiar) > 0n ? [] : shared),
    ].map((charge) => ({ ...charge, debt: owed(charge.mark) + charge.interval }));
    const wait = charges
      .map(({ debt, burst, interval }) => debt - burst * interval)
      .reduce(greatest);
    return { now, charges, retryAfterSeconds: Math.ceil(Number(wait) / 1e9) };
  }

  // A flood of refused guesses then takes no write lock away from the receipts.
  const { retryAfterSeconds } = assess(await state.read(select));
  if (retryAfterSeconds > 0) return { allowed: false, retryAfterSeconds };

  return state.transaction(
    async (session): Promise<Guess> => {
      const { now, charges, retryAfterSeconds } = assess((await session.run(select)).rows);
      if (retryAfterSeconds > 0) return { allowed: false, retryAfterSeconds };
      await session.run({
        sql: "DELETE FROM weir.login_marks WHERE tenant_id = ? AND clears_at <= ?",
        args: [tenant, now],
      });
      for (const { mark, debt } of charges) await session.run(setMark(tenant, mark, now + debt));
      const refund = () => [
        ...charges.map(({ mark, interval }) => ({
          sql: "UPDATE weir.login_marks SET clears_at = clears_at - ? WHERE tenant_id = ? AND mark = ?",
          args: [interval, tenant, mark],
        })),
        setMark(tenant, familiar, now + FAMILIAR_FOR),
        ...(device ? [setMark(tenant, familiarDevice, now + FAMILIAR_FOR)] : []),
      ];
      return { allowed: true, refund };
    },
    { lock: throttleLock(tenant) },
  );
}

/** Held by every transaction that changes the count. */
export function throttleLock(tenant: string): string {
  return `logins:${tenant}`;
}

function setMark(tenant: string, mark: string, clearsAt: bigint): Statement {
  return {
    sql: `INSERT INTO weir.login_marks (tenant_id, mark, clears_at) VALUES (?, ?, ?)
          ON CONFLICT (tenant_id, mark) DO UPDATE SET clears_at = excluded.clears_at`,
    args: [tenant, mark, clearsAt],
  };
}

/** One IPv6 subscriber has a whole /64, so that counts as one address. */
function networkOf(address: string): string {
  const plain = address.replace(/^::ffff:(?=\d+\.)/i, "");
  if (!URL.canParse(`http://[${plain}]`)) return plain;
  const [head = [], tail = []] = new URL(`http://[${plain}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((groups) => groups.split(":").filter(Boolean));
  const zeros = Array<string>(8 - head.length - tail.length).fill("0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}
