// The last step of `npm run build`: puts the portal's bundle where the built server looks for it.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { bundle } from "./bundle.ts";

const ROOT = new URL("../../", import.meta.url);
const FOLDER = new URL("dist/adapters/portal/app/", ROOT);
const LICENCES = ["preact/LICENSE", "chart.js/LICENSE.md", "@kurkle/color/LICENSE"];

// The compiler has checked the browser's modules, and left copies here that nothing loads.
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
for (const [name, contents] of await bundle()) writeFileSync(new URL(name, FOLDER), contents);

const notices = LICENCES.map(
  (path) => `${path}\n\n${readFileSync(new URL(`node_modules/${path}`, ROOT), "utf8")}`,
);
writeFileSync(new URL("licences.txt", FOLDER), notices.join("\n\n"));
