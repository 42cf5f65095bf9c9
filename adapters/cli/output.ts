import process from "node:process";
import { SetupError, WeirError } from "../../src/errors.ts";

export interface OutputOptions {
  readonly json?: boolean | undefined;
}

/** Characters that a terminal acts on, or that reorder the text around them. */
const ACTIVE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Shows control characters as JSON's escapes, so that data cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(
    ACTIVE,
    (character) =>
      SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Writes a command's result: `document` as one line under `--json`, else `lines`. */
export function print({ json }: OutputOptions, document: object, lines: readonly string[]): void {
  process.stdout.write(linesOf(json ? [JSON.stringify(document)] : lines));
}

/** Writes a remark for a person, apart from the result that a script would read. */
export function note(message: string): void {
  process.stderr.write(linesOf(message.split("\n")));
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Says why a command failed, and sets the exit code. */
export function reportFailure(error: unknown, options: OutputOptions = {}): void {
  const failure = describe(error);
  note(`weir: ${error instanceof WeirError ? `${failure.error}\n` : ""}${failure.message}`);
  if (options.json) print(options, failure, []);
  process.exitCode = error instanceof WeirError && error.reason === "cancelled" ? 130 : 1;
}

/** A reader that has seen enough, as `head` soon has, is no failure. */
export function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", ({ code }: NodeJS.ErrnoException) => {
      if (code !== "EPIPE") process.exitCode = 1;
    });
  }
}

function describe(error: unknown): { error: string; message: string } {
  if (error instanceof SetupError) return { error: "setup", message: error.message };
  if (error instanceof WeirError) {
    const fallback = "Check that the source and the state store can be reached, and try again.";
    return { error: error.label, message: error.hint ?? fallback };
  }
  if (!(error instanceof Error)) return { error: "internal", message: "Unexpected failure." };
  // The operating system's messages name a call and a path. A driver's may quote data or secrets.
  if ("syscall" in error) return { error: "setup", message: error.message };
  const frames = (error.stack ?? "").split("\n").filter((line) => /^ {4}at /.test(line));
  return { error: "internal", message: [`Unexpected ${error.name}.`, ...frames].join("\n") };
}

function linesOf(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
