// Choosing among the folders that the server may read.

import { get } from "./api.js";
import { openDialog } from "./dialogs.js";
import { el, fill, icon } from "./dom.js";
import { button, catchFocus } from "./feedback.js";
import { Loader } from "./loader.js";
import { GrowingList } from "./lists.js";
import { baseName } from "./words.js";

export const NO_FOLDERS = [
  "The server reads only the folders that it is given. Start it again with yours: ",
  el("code", "fewface serve GALLERY FOLDER"),
];

/** Resolves to a list of paths, which is empty for all of them; undefined if dismissed. */
export function chooseFolder(title, verb, extra) {
  const trail = [];
  const place = el("div.trail");
  const go = (depth, ...more) => {
    trail.splice(depth, Infinity, ...more);
    loader.refresh();
  };
  const list = new GrowingList("ul.folders", {
    key: ({ path }) => path,
    draw: ({ path, scanned }) => {
      const name = el("span.grow", trail.length ? baseName(path) : path);
      const content = [icon("folder"), name, scanned && el("small", "scanned")];
      return el(
        "li",
        button("row", content, () => go(trail.length, path)),
      );
    },
  });
  const use = button("primary", "", () => close(trail.slice(-1)), { disabled: true });
  const loader = new Loader({
    key: () => trail,
    load: () => get("folders", { path: trail.at(-1) }),
    draw(folders) {
      const steps = ["All folders", ...trail.map(baseName)];
      fill(
        place,
        trail.length || folders.length
          ? steps.map((step, depth) => button("quiet", step, () => go(depth)))
          : el("p", NO_FOLDERS),
      );
      list.set(folders);
      use.textContent = `${verb} ${trail.length ? `“${baseName(trail.at(-1))}”` : "all folders"}`;
      use.disabled = !trail.length && !folders.length;
      catchFocus(use);
    },
  });
  const { close, closed } = openDialog(
    "medium",
    title,
    place,
    loader.status.node,
    el("div.scroller", list.node),
    el("div.actions.end", extra, use),
  );
  loader.refresh();
  return closed;
}

/** A button that narrows a screen to one folder. */
export class FolderFilter {
  paths = [];
  node = button("plain", "", async () => {
    const paths = await chooseFolder("Which photos?", "Use");
    if (!paths) return;
    this.set(paths);
    this.onChange?.();
  });

  constructor(onChange) {
    this.onChange = onChange;
    this.set([]);
  }

  set(paths) {
    this.paths = paths;
    fill(this.node, icon("folder"), paths.length ? baseName(paths[0]) : "All folders");
  }
}
