/** The package's version, which `src/` cannot read from a file. A test keeps the two equal. */
export const VERSION = "0.1.0";
