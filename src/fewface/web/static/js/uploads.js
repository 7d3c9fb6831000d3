// Sending the user's files.

import { Problem, call } from "./api.js";
import { store } from "./store.js";

export async function checkFile(file) {
  const limit = store.summary.max_photo_bytes;
  if (file.size > limit) throw new Problem(`It is past the limit of ${limit / 1e6} MB.`, 413);
  // fetch reports a file that has gone just as it does a server that has.
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw new Problem("It cannot be read. If it was moved or changed, choose it again.", 422);
  }
}

export async function sendPhoto(path, file, query) {
  await checkFile(file);
  return call("POST", path, { query, body: file });
}

export function sendPhotos(path, files, query, fields = {}) {
  const body = new FormData();
  for (const [key, value] of Object.entries(fields)) body.append(key, JSON.stringify(value));
  for (const file of files) body.append("photos", file, "photo");
  return call("POST", path, { query, body });
}

export const whySkipped = (outcome) => new Problem(outcome.reason, 422, outcome.cause);
