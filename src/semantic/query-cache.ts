import { LRUCache } from "lru-cache";
import type { Authority } from "../access/authority.ts";
import type { Query } from "../execution/executor.ts";
import type { ReportingResult } from "./documents.ts";

const CACHE_BYTES = 8 * 1024 * 1024;

export interface Compiled {
  readonly query: Query<ReportingResult>;
  /** Whether a value was relative to the time of the call, as `now-30d` is. */
  readonly readsClock: boolean;
}

/**
 * Keeps compiled requests, never results: dashboards repeat themselves, and compiling is a
 * twentieth of a small query's time. The key holds everything that compiling reads of the caller,
 * so a changed scope can only miss.
 */
export function createQueryCache() {
  const cache = new LRUCache<string, Query<ReportingResult>>({
    maxSize: CACHE_BYTES,
    // Two bytes a character, and several times that for the objects made from them.
    sizeCalculation: ({ plan }, key) => 16 * (key.length + plan.statement.length),
  });
  return (request: object, { principal, grant }: Authority, compile: () => Compiled) => {
    const key = JSON.stringify([request, principal, grant?.scope]);
    const known = cache.get(key);
    if (known) return known;
    const { query, readsClock } = compile();
    if (!readsClock) cache.set(key, query);
    return query;
  };
}
