/**
 * A string constant, for statements that take no parameters. In the `E` form a backslash means the
 * same whatever `standard_conforming_strings` says, and the client encoding is always UTF-8.
 */
export function textLiteral(text: string): string {
  if (text.includes("\0")) throw new RangeError("PostgreSQL text cannot hold NUL");
  return `E'${text.replace(/['\\]/g, "$&$&")}'`;
}
