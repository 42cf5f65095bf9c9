const encoder = new TextEncoder();

/** Random bytes in hexadecimal, which no shell, header or command line treats specially. */
export function randomSecret(bytes: number): string {
  return toHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** SHA-256 in hexadecimal. Enough to store a long random secret; not for a password. */
export async function digest(text: string): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", encoder.encode(text))));
}

function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
