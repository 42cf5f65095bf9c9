import type { Plan } from "./plan.ts";

export interface Planner {
  /**
   * Checks a statement, and that `supplied` names exactly its parameters. Plans are cached.
   * Throws `invalid_request` with a hint.
   */
  plan(sql: string, supplied: readonly string[]): Plan;
}
