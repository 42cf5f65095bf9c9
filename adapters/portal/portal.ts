import { readFile } from "node:fs/promises";
import type { Portal } from "../../src/http/portal-route.ts";
import type { Bundle } from "./bundle.ts";

/** Every path that is served. No part of a request ever becomes a file name. */
const FILES = new Map([
  ["/", { name: "index.html", contentType: "text/html; charset=utf-8" }],
  ["/portal/main.js", { name: "main.js", contentType: "text/javascript; charset=utf-8" }],
  ["/portal/main.css", { name: "main.css", contentType: "text/css; charset=utf-8" }],
  ["/portal/icon.svg", { name: "icon.svg", contentType: "image/svg+xml" }],
]);

let loading: Promise<Bundle> | undefined;

/** The portal's files. Nothing is loaded until a browser asks for one. */
export const portal: Portal = async (path) => {
  const file = FILES.get(path);
  if (!file) return undefined;
  loading ??= load().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  const body = (await loading).get(file.name);
  return body && { body, contentType: file.contentType };
};

/** Run from source, there may be no build, or a stale one. */
async function load(): Promise<Bundle> {
  if (import.meta.url.endsWith(".ts")) return (await import("./bundle.ts")).bundle();
  const read = async ({ name }: { name: string }) =>
    [name, new Uint8Array(await readFile(new URL(`./app/${name}`, import.meta.url)))] as const;
  return new Map(await Promise.all([...FILES.values()].map(read)));
}
