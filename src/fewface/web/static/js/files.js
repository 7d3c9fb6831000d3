// From what was dropped or chosen to a list of {file, path}, and from paths to people.

const byPath = new Intl.Collator("en", { numeric: true }).compare;
const LITTER = /^(\..*|Icon\r|__MACOSX|@eaDir|.*\.(aae|xmp|ini|db))$/i;

function tidy(picks) {
  return picks
    .filter(({ path }) => !path.slice(1).some((part) => LITTER.test(part)))
    .sort((a, b) => byPath(a.path.join("/"), b.path.join("/")));
}

export const fromFiles = (files) =>
  tidy(
    [...files].map((file) => ({ file, path: (file.webkitRelativePath || file.name).split("/") })),
  );

export async function fromDrop(transfer) {
  // Taken at once: the browser empties the transfer at the first await.
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return fromFiles(transfer.files);
  return tidy((await Promise.all(entries.map(walk))).flat());
}

async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.split("/").slice(1) }];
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

/**
 * Groups of {name, picks}. Below the folders that all paths share, each folder is a person.
 * Photos beside such folders have no name; in a folder of photos alone, they take the folder's.
 */
export function byFolder(picks) {
  const [{ path: first }] = picks;
  let depth = 0;
  while (picks.every(({ path }) => path.length > depth + 1 && path[depth] === first[depth]))
    depth++;
  const groups = Map.groupBy(picks, ({ path }) => (path.length > depth + 1 ? path[depth] : ""));
  if (groups.size === 1) return [{ name: first[depth - 1] ?? "", picks }];
  return [...groups].map(([name, own]) => ({ name, picks: own }));
}

export const byFileName = (picks) =>
  picks.map((pick) => ({ name: pick.file.name.replace(/\.[a-z\d]{3,4}$/i, ""), picks: [pick] }));
