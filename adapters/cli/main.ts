#!/usr/bin/env node
import process from "node:process";
import { CommanderError } from "commander";
import { ignoreClosedPipes, reportFailure } from "./output.ts";
import { createProgram } from "./program.ts";

const USAGE_ERROR = 2;

ignoreClosedPipes();
// SQL may begin with a comment, which would otherwise be taken for an option.
const words = process.argv.slice(2).map((word) => (/^--[^=\s]*\s/.test(word) ? ` ${word}` : word));
try {
  await createProgram().parseAsync(words, { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : USAGE_ERROR;
  else reportFailure(error, { json: words.includes("--json") });
}
