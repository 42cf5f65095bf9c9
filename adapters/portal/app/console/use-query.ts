import { useEffect, useRef, useState } from "preact/hooks";
import type { SqlResult } from "../../../../src/tools/query-tool.ts";
import { runSql } from "../api/tools.ts";
import { parametersFor } from "./parameters.ts";
import type { Draft } from "./use-draft.ts";

export type QueryState =
  | { readonly kind: "idle" | "running" | "cancelled" }
  | { readonly kind: "failed"; readonly error: unknown }
  | { readonly kind: "answered"; readonly result: SqlResult; readonly elapsedMs: number };

/** The console's one query at a time. It is cancelled when the console goes away. */
export function useQuery() {
  const [state, setState] = useState<QueryState>({ kind: "idle" });
  const running = useRef<AbortController>(null);
  const cancel = () => running.current?.abort();

  async function run({ sql, entries, profile, limit }: Draft) {
    if (running.current) return;
    running.current = new AbortController();
    const { signal } = running.current;
    const parameters = parametersFor(sql, entries);
    const started = performance.now();
    setState({ kind: "running" });
    try {
      const input = { sql, parameters, profile, ...(limit && { limit: Number(limit) }) };
      const result = await runSql(input, signal);
      setState({ kind: "answered", result, elapsedMs: performance.now() - started });
    } catch (error) {
      setState(signal.aborted ? { kind: "cancelled" } : { kind: "failed", error });
    } finally {
      running.current = null;
    }
  }

  useEffect(() => cancel, []);
  return { state, run, cancel };
}
