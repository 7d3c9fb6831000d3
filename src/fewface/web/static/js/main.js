// Starts the page, and shows the screen that the address names.

import { keepToken } from "./api.js";
import { el, fill } from "./dom.js";
import { acceptDrops } from "./dropzone.js";
import { raiseToasts } from "./feedback.js";
import { watchJobs } from "./jobs.js";
import { takeSubject } from "./navigation.js";
import { follow, store } from "./store.js";
import * as audit from "./views/audit.js";
import * as compare from "./views/compare.js";
import * as enrol from "./views/enrol.js";
import * as exporting from "./views/export.js";
import * as identify from "./views/identify.js";
import { locked, nobodyYet, nothingScanned } from "./views/notices.js";
import * as people from "./views/people.js";
import * as photos from "./views/photos.js";
import * as review from "./views/review.js";
import * as threshold from "./views/threshold.js";
import { counted, peopleCount } from "./words.js";

// Each has a `node`, kept while others show. It may have a `refresh`, called when it shows and at
// each change, and an `open`, called with what `goTo` was given.
const VIEWS = new Map(
  Object.entries({
    photos,
    review,
    people,
    enrol,
    identify,
    export: exporting,
    compare,
    audit,
    threshold,
  }),
);
const NEED_PEOPLE = [people, identify, audit, threshold];
const SLOW = "The server is slow to answer. It may be busy; nothing that was saved is lost.";

const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
const shownAt = new Map();

function chosenView() {
  if (store.trouble?.status === 401) return locked;
  if (!store.summary) return null;
  const { people, files } = store.summary;
  if (!VIEWS.has(location.hash.slice(1))) {
    history.replaceState(null, "", people && !files ? "#identify" : "#photos");
  }
  const view = VIEWS.get(location.hash.slice(1));
  if (view === review && !files) return nothingScanned;
  if (view === exporting && !files && !people) return nothingScanned;
  return people || !NEED_PEOPLE.includes(view) ? view : nobodyYet;
}

async function draw() {
  drawFrame();
  const view = chosenView();
  if (!view) return;
  if (main.firstChild !== view.node) {
    // What it last drew may name someone who has gone since.
    view.node.classList.toggle("stale", shownAt.get(view) !== store.stamp);
    fill(main, view.node);
    document.title = `${main.querySelector("h1").textContent} · fewface`;
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
  }
  shownAt.set(view, store.stamp);
  await view.refresh?.();
  view.node.classList.remove("stale");
}

function drawFrame() {
  const words = store.trouble === "slow" ? SLOW : store.trouble?.message;
  const isShown = words && store.trouble.status !== 401;
  if (trouble.textContent !== words) fill(trouble, isShown ? el("p.notice.error", words) : null);
  if (!store.summary) return;
  const { file, people, files } = store.summary;
  const size = [people ? peopleCount(people) : "nobody yet", files && counted(files, "file")];
  fill(
    document.querySelector("#summary"),
    el("strong", file),
    el("span", size.filter(Boolean).join(", ")),
  );
}

async function navigate() {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#");
  }
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  document.querySelector("#more").hidePopover();
  const subject = takeSubject();
  if (subject) chosenView()?.open?.(subject);
  draw();
  scrollTo(0, 0);
  main.querySelector("h1")?.focus({ preventScroll: true });
  store.refresh();
}

follow(draw);
addEventListener("hashchange", navigate);
// The command line may have changed the gallery while another window was in front.
addEventListener("focus", () => store.refresh());
document.addEventListener("visibilitychange", () => store.refresh());
watchJobs(document.querySelector("#job"));
raiseToasts();
acceptDrops();
navigate();
