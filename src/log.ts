/**
 * One structured log event. Fields are identifiers, counts and closed vocabularies only: never
 * SQL text, parameters, cell values, hints, secrets or the text of a caught error.
 */
export interface LogEvent {
  readonly level: "info" | "warn" | "error";
  readonly event: string;
  readonly [field: string]: string | number | boolean | null | undefined;
}

/** Where log events go. */
export type Log = (event: LogEvent) => void;
