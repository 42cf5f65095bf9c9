/**
 * Weir: governed, read-only SQL for AI agents. This entry is runtime-neutral; the wiring for a
 * runtime comes from `./node` or `./deno`.
 *
 * @module
 */

export type { PasswordHasher } from "./src/access/password-hasher.ts";
export type { Clock } from "./src/clock.ts";
export type { Config } from "./src/config/config.ts";
export type { Limits, Profile } from "./src/config/limits.ts";
export { type Category, type Reason, SetupError, WeirError } from "./src/errors.ts";
export type { Metrics } from "./src/evidence/metrics.ts";
export type { Engine, StartEngine } from "./src/execution/engine.ts";
export type { Log, LogEvent } from "./src/log.ts";
export type { SourceReader } from "./src/snapshot/source-reader.ts";
export type { StateStore } from "./src/state/state-store.ts";
export type { SqlResult } from "./src/tools/query-tool.ts";
export {
  fromTypedValue,
  type Parameters,
  type SqlValue,
  type TypedValue,
  toTypedValue,
} from "./src/values/typed-value.ts";
export { type CallOptions, createWeir, type Weir, type WeirOptions } from "./src/weir.ts";
