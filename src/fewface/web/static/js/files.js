// From what was dropped or chosen to a list of {file, path}.

import { call } from "./api.js";

const byPath = new Intl.Collator("en", { numeric: true }).compare;

const tidy = (picks) => picks.sort((a, b) => byPath(a.path, b.path));

export const fromFiles = (files) =>
  tidy([...files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));

export async function fromDrop(transfer) {
  // Taken at once: the browser empties the transfer at the first await.
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return fromFiles(transfer.files);
  return tidy((await Promise.all(entries.map(walk))).flat());
}

async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader hands over a hundred entries at a time.
  for (;;) {
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return found.flat(2);
    found.push(await Promise.all(children.map(walk)));
  }
}

/** Less what systems and photo managers keep beside photos. */
export async function withoutLitter(picks) {
  const isLitter = await call("POST", "litter", { json: picks.map(({ path }) => path) });
  return picks.filter((_, place) => !isLitter[place]);
}
