// Calls to the server.

import { el } from "./dom.js";

// A remedy is a button here, so these replace the messages that name the API's options.
const PLAIN_WORDS = {
  "no-face": "No face was found.",
  "several-faces": "It shows several faces.",
  "name-taken": "Someone else has that name or ID.",
  "enrolled-as-other": "This face is enrolled as someone else.",
  unreadable:
    "The file is damaged or was not copied whole. Copy it again, or save it anew as a JPEG.",
};
const NO_ANSWER = "The server does not answer. Is “fewface serve” still running?";

export class Problem extends Error {
  constructor(message, status, cause) {
    super(PLAIN_WORDS[cause] ?? message, { cause });
    this.status = status;
  }

  /** Whether the other photos of a batch may still succeed. */
  get isAboutOnePhoto() {
    return this.status === 413 || this.status === 422;
  }

  get isUnanswered() {
    return this.status === 0;
  }
}

export const keepToken = (token) => sessionStorage.setItem("token", token);

/** A list repeats its key, and what is null is left out. */
function address(path, query) {
  const pairs = Object.entries(query).flatMap(([key, own]) => [own].flat().map((v) => [key, v]));
  return `api/${path}?${new URLSearchParams(pairs.filter(([, value]) => value != null))}`;
}

/** JSON for a JSON answer, else a Blob. Throws a Problem. */
export async function call(method, path, { query = {}, json, body, signal } = {}) {
  const token = sessionStorage.getItem("token");
  const headers = {
    ...(token && { Authorization: `Bearer ${encodeURI(token)}` }),
    ...(body instanceof Blob && { "Content-Type": "application/octet-stream" }),
    ...(json && { "Content-Type": "application/json" }),
  };
  let response, answer;
  try {
    body = json ? JSON.stringify(json) : body;
    response = await fetch(address(path, query), { method, headers, body, signal });
    if (response.status === 204) return null;
    const isJson = response.headers.get("Content-Type") === "application/json";
    answer = await (isJson ? response.json() : response.blob());
  } catch {
    throw new Problem(NO_ANSWER, 0);
  }
  if (response.ok) return answer;
  const detail = answer.detail ?? "The server failed. Its terminal says why.";
  throw new Problem(detail, response.status, answer.cause);
}

export const get = (path, query) => call("GET", path, { query });

export function saveBlob(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A link streams to the disk, but cannot send the token. */
export async function saveLarge(path, name) {
  if (sessionStorage.getItem("token")) saveBlob(await get(path), name);
  else el("a", { href: address(path, {}), download: name }).click();
}
