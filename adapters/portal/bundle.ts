import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build, stop } from "esbuild";

/** The portal's files, by name. */
export type Bundle = ReadonlyMap<string, Uint8Array<ArrayBuffer>>;

/** Bundles the browser's sources in memory. It needs a checkout with its development packages. */
export async function bundle(): Promise<Bundle> {
  try {
    const { outputFiles } = await build({
      absWorkingDir: fileURLToPath(new URL("./app", import.meta.url)),
      entryPoints: ["index.html", "icon.svg", "main.tsx", "styles/main.css"],
      entryNames: "[name]",
      loader: { ".html": "copy", ".svg": "copy" },
      outdir: "bundle",
      write: false,
      bundle: true,
      minify: true,
      format: "esm",
      target: ["chrome120", "firefox120", "safari17"],
    });
    return new Map(outputFiles.map((file) => [basename(file.path), new Uint8Array(file.contents)]));
  } finally {
    // Otherwise esbuild's process would live as long as the server.
    await stop();
  }
}
