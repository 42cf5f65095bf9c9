/** An error's system code, such as `ENOENT`, or its SQLSTATE. Empty if it has neither. */
export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
