/** `begin` shares the admission's commit. The other two are written in batches. */
export const WRITE_OPERATIONS = ["begin", "checkpoint", "finalize"] as const;
export type WriteOperation = (typeof WRITE_OPERATIONS)[number];

/** Port: counters of evidence writes that need no database, and so outlast its failure. */
export interface Metrics {
  observeWrite(operation: WriteOperation, outcome: "success" | "failure", seconds: number): void;
  observeWriterWait(operation: WriteOperation, seconds: number): void;
  /** The series in Prometheus's text format. */
  render(): Promise<{ readonly contentType: string; readonly text: string }>;
}
