import type { Failure } from "../../src/errors.ts";
import type { Condition } from "../../src/planner/plan.ts";
import type { EngineSettings, Job, JobProgress, JobResult } from "../../src/snapshot/job.ts";
import type { StateRowsRequest } from "../../src/snapshot/state-rows.ts";
import type { TypedValue } from "../../src/values/typed-value.ts";
import type { StoreAddress } from "../deployment/store-address.ts";

/** The exit code of a child that idle work has left unfit. No job that it was sent had begun. */
export const SPENT_WHILE_IDLE = 75;

/** Messages are lines of JSON on the child's standard input and output. */
export type ToChild =
  | { readonly type: "start"; readonly source: StoreAddress; readonly settings: EngineSettings }
  | { readonly type: "job"; readonly job: Job }
  | { readonly type: "cancel" }
  /** Answers a {@link StateRequest}. `rows` is absent once there are no more. */
  | { readonly type: "state"; readonly rows?: WireRows; readonly failure?: Failure };

export type ToParent =
  | { readonly type: "ready" }
  | { readonly type: "progress"; readonly progress: JobProgress }
  /** The child is not stuck in SQLite, and is stopping the source's work. */
  | { readonly type: "cancelling" }
  | { readonly type: "state"; readonly request: StateRequest }
  | Done;

export interface Done {
  readonly type: "done";
  readonly progress: JobProgress;
  readonly result?: JobResult;
  readonly failure?: Failure;
  /** The child must be replaced. */
  readonly spent: boolean;
  /** The job deserves a second try in the new child. */
  readonly retry: boolean;
}

/** The child reads state tables through the parent, one request at a time. */
export type StateRequest =
  | { readonly step: "open"; readonly tables: readonly string[] }
  | ({ readonly step: "select"; readonly filter: Condition<TypedValue> } & Omit<
      StateRowsRequest,
      "filter"
    >)
  | { readonly step: "next" };

/** The state store holds no blobs. An integer is its digits in an array, which is compact. */
export type WireRows = readonly (readonly (string | number | null | readonly [string])[])[];

/** Returns a function that takes chunks of text, and calls `onMessage` for each whole line. */
export function lineReader<Message>(onMessage: (message: Message) => void) {
  let pending = "";
  return (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? "";
    for (const line of lines) onMessage(JSON.parse(line));
  };
}

export function mapOperands<A, B>(filter: Condition<A>, map: (operand: A) => B): Condition<B> {
  if ("terms" in filter)
    return { ...filter, terms: filter.terms.map((it) => mapOperands(it, map)) };
  if ("operands" in filter) return { ...filter, operands: filter.operands.map(map) };
  return "operand" in filter ? { ...filter, operand: map(filter.operand) } : filter;
}
