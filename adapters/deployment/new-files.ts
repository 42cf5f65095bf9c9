import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { SetupError } from "../../src/errors.ts";
import { errorCode } from "../error-code.ts";

/** Creates files without replacing any, and can take back exactly what it created. */
export class NewFiles {
  readonly #created: string[] = [];

  folder(path: string, mode?: number): void {
    const first = attempt(path, () => mkdirSync(path, { recursive: true, mode }));
    if (first !== undefined) this.#created.push(first);
  }

  /** Fails if the file exists. */
  write(path: string, text: string, mode?: number): void {
    attempt(path, () => writeFileSync(path, "", { flag: "wx", mode }));
    this.#created.push(path);
    attempt(path, () => writeFileSync(path, text, { flush: true }));
  }

  writeIfAbsent(path: string, text: string, mode?: number): void {
    if (!existsSync(path)) this.write(path, text, mode);
  }

  /** Notes a SQLite database that something else is about to create, unless it exists. */
  expectDatabase(path: string): void {
    if (existsSync(path)) return;
    this.folder(dirname(path), 0o700);
    this.#created.push(...["", "-wal", "-shm", "-journal"].map((suffix) => path + suffix));
  }

  undo(): void {
    for (const path of this.#created.toReversed()) rmSync(path, { recursive: true, force: true });
  }
}

function attempt<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const code = errorCode(error);
    const advice = code === "EEXIST" ? "It exists already." : "Check the folder's permissions.";
    throw new SetupError(`Cannot create ${path} (${code}). ${advice}`);
  }
}
