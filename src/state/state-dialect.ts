import { LRUCache } from "lru-cache";
import { StateFailure } from "./state-failure.ts";
import type { Dialect, Statement, StateValue } from "./state-store.ts";

const SPELLINGS: Record<Dialect, (sql: string) => string> = {
  sqlite: (sql) => sql.replace(/\bweir\.|\bFOR (?:SHARE|UPDATE)\b/g, ""),
  postgres(sql) {
    let position = 0;
    return sql.replaceAll("?", () => `$${++position}`);
  },
};

/**
 * Rewrites portable statements for one store. It refuses a value that either store would alter,
 * and a missing one, which SQLite would take as NULL.
 */
export function translator(dialect: Dialect): (statement: Statement) => Required<Statement> {
  const spelled = new LRUCache<string, { sql: string; arity: number }>({
    max: 500,
    memoMethod: (sql) => ({ sql: SPELLINGS[dialect](sql), arity: sql.split("?").length - 1 }),
  });
  return ({ sql: portable, args = [] }) => {
    const { sql, arity } = spelled.memo(portable);
    if (args.length !== arity || !args.every(isStorable)) throw new StateFailure("other");
    return { sql, args };
  };
}

function isStorable(value: StateValue): boolean {
  if (typeof value === "string") return !value.includes("\0");
  return value === null || typeof value === "bigint" || Number.isFinite(value);
}
