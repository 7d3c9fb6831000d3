// Starts the page, and shows the screen that the address names.

import { gallery, keepToken } from "./api.js";
import { el, fill } from "./dom.js";
import { acceptDrops } from "./dropzone.js";
import { Status, button } from "./feedback.js";
import * as audit from "./views/audit.js";
import * as enrol from "./views/enrol.js";
import * as identify from "./views/identify.js";
import { locked, nobodyYet } from "./views/notices.js";
import * as people from "./views/people.js";
import * as threshold from "./views/threshold.js";
import { counted, peopleCount } from "./words.js";

// Each has a `node`, kept while others show, and may have a `refresh`, called when it shows.
const VIEWS = new Map(Object.entries({ identify, enrol, people, audit, threshold }));
const main = document.querySelector("main");
const status = new Status();
main.before(status.node);

function chosenView() {
  if (!VIEWS.has(location.hash.slice(1))) {
    history.replaceState(null, "", gallery.summary.people ? "#identify" : "#enrol");
  }
  const view = VIEWS.get(location.hash.slice(1));
  return gallery.summary.people || view === enrol ? view : nobodyYet;
}

function place(view) {
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
  }
  if (main.firstChild === view.node) return;
  fill(main, view.node);
  document.title = `${main.querySelector("h1").textContent} · fewface`;
}

async function show() {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#");
  }
  try {
    await gallery.refresh();
    status.clear();
    const view = chosenView();
    place(view);
    view.refresh?.();
  } catch (error) {
    if (error.status === 401) place(locked(show));
    else status.fail(error, button("plain", "Try again", show));
  }
}

gallery.addEventListener("change", () => {
  const { file, people, photos } = gallery.summary;
  const size = people ? `${peopleCount(people)}, ${counted(photos, "photo")}` : "nobody yet";
  fill(document.querySelector("#summary"), el("strong", file), el("span", size));
  if (!people) place(chosenView());
});
addEventListener("hashchange", async () => {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  await show();
  scrollTo(0, 0);
  if (!main.contains(document.activeElement))
    main.querySelector("h1")?.focus({ preventScroll: true });
});
// The command line may have changed the gallery while another window was in front.
addEventListener("focus", () => gallery.summary && show());
acceptDrops();
show();
