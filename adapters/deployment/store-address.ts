import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { SetupError } from "../../src/errors.ts";

/** Where a source or a state store is. A PostgreSQL `url` may hold a password: never print it. */
export type StoreAddress =
  | { readonly kind: "sqlite"; readonly path: string }
  | { readonly kind: "postgres"; readonly url: string };

/** Reads a path, or a `file:`, `sqlite:`, `postgres:` or `postgresql:` URL. */
export function parseStoreAddress(address: string, folder: string): StoreAddress {
  const text = address.trim();
  // One letter before a colon is a Windows drive.
  const scheme = /^([a-z][a-z0-9+.-]+):/i.exec(text)?.[1]?.toLowerCase();
  if (scheme === "postgres" || scheme === "postgresql") return { kind: "postgres", url: text };
  if (scheme === "file" || scheme === "sqlite") {
    const rest = text.slice(scheme.length + 1).replace(/^\/\/(?!\/|localhost\/)/, "");
    try {
      const url = new URL(`file:${rest}`, pathToFileURL(`${resolve(folder)}/`));
      return { kind: "sqlite", path: resolve(fileURLToPath(url)) };
    } catch {
      throw new SetupError(`The ${scheme}: URL is not valid. Give the file's plain path instead.`);
    }
  }
  if (text === "" || text.includes("://") || /\bpassword=/i.test(text)) {
    throw new SetupError(
      "A database address is the path of a SQLite file, or a postgres://user@host/database URL.",
    );
  }
  return { kind: "sqlite", path: resolve(folder, text) };
}
