import assert from "node:assert/strict";
import process from "node:process";
import { chromium } from "playwright-core";
import { listen } from "../../support/mcp.ts";
import { findProgram, serverTest } from "../../support/postgres.ts";
import { eventually } from "../../support/waiting.ts";

const CHOSEN_BROWSER = process.env.WEIR_TEST_CHROMIUM;

/** They keep Chromium's own services off the network. */
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Chromium logs every refused request, such as the 401 that says that nobody is signed in. */
const REFUSAL = /^Failed to load resource: the server responded with a status of (401|404|409)/;

/** A test that needs `chromium` on the PATH, or its path in `WEIR_TEST_CHROMIUM`, and `programs`. */
export function browserTest(name, body, programs = []) {
  serverTest(name, CHOSEN_BROWSER ? programs : ["chromium", ...programs], body);
}

/**
 * Serves a Weir and opens its portal. Use it with `await using`: on leaving, it fails the test if
 * the page broke its content security policy, logged an error or asked another origin for anything.
 */
export async function openPortal(weir) {
  const executablePath = CHOSEN_BROWSER || findProgram("chromium");
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  const server = await listen(weir);
  const close = () => browser.close().finally(server.close);
  try {
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await browser.newPage({ locale: "en-GB", timezoneId: "UTC", permissions });
    const faults = watchForFaults(page, server.url);
    await page.goto(server.url);
    return {
      page,
      url: server.url,
      ...actionsOn(page),
      async [Symbol.asyncDispose]() {
        await close();
        assert.deepEqual(faults, []);
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function watchForFaults(page, origin) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`asked for ${request.url()}`);
  });
  page.on("response", (response) => {
    const isFile = response.request().resourceType() !== "fetch";
    if (isFile && !response.ok()) faults.push(`${response.status()} for ${response.url()}`);
  });
  // A violation of the policy is reported as a console error.
  page.on("console", (message) => {
    const isFault = ["error", "warning"].includes(message.type());
    if (isFault && !REFUSAL.test(message.text())) faults.push(message.text());
  });
  return faults;
}

function actionsOn(page) {
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const editor = page.getByRole("textbox", { name: "SQL", exact: true });
  return {
    press,
    editor,
    visit: (name) => page.getByRole("navigation").getByRole("link", { name }).click(),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),

    async signIn({ email, password }) {
      await page.getByLabel("Email").fill(email);
      await page.getByLabel("Password").fill(password);
      await page.keyboard.press("Enter");
    },

    async run(sql) {
      await editor.fill(sql);
      await editor.press("Control+Enter");
    },

    /** The text of each cell of a table's body. */
    async rowsOf(name) {
      const table = page.getByRole("table", { name, exact: true });
      await table.waitFor();
      return table.evaluate((element) =>
        [...element.tBodies[0].rows].map((row) =>
          [...row.cells].map((cell) => cell.textContent.trim()),
        ),
      );
    },

    /** Waits until the page fits the narrowest screen that it is made for. */
    async fitsPhone() {
      const wide = page.viewportSize();
      await page.setViewportSize({ width: 375, height: 700 });
      await eventually(() => page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
      await page.setViewportSize(wide);
    },
  };
}
