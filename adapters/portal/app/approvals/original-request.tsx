import type { Approval } from "../api/approvals.ts";

/**
 * Characters that reorder text, take no room, or break a line for a browser but not for SQLite.
 * With them, a statement could read as something other than what it runs.
 */
const DECEPTIVE = /((?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

/** A held call's arguments, whole: nothing is folded away from the person who decides. */
export function OriginalRequest({ request }: { request: NonNullable<Approval["request"]> }) {
  const { sql, ...rest } = request;
  const others = Object.entries(typeof sql === "string" ? rest : request)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join("\n");
  return (
    <>
      {typeof sql === "string" && <Revealed text={sql} />}
      {others && <Revealed text={others} />}
    </>
  );
}

function Revealed({ text }: { text: string }) {
  const parts = text.split(DECEPTIVE);
  return (
    <pre>{parts.map((part, index) => (index % 2 ? <mark>{codePoint(part)}</mark> : part))}</pre>
  );
}

function codePoint(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}
