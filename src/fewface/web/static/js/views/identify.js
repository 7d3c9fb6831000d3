// Identify: a tile for each photo given, and above them one in full. None is kept.

import { call, saveBlob } from "../api.js";
import { Batch } from "../batch.js";
import { el, fill, icon, named } from "../dom.js";
import { Dropzone } from "../dropzone.js";
import { Status, button, catchFocus, heading } from "../feedback.js";
import { GrowingList } from "../lists.js";
import { labelOf } from "../people.js";
import { thumbnail } from "../pictures.js";
import { store } from "../store.js";
import { sendPhoto } from "../uploads.js";
import { counted, joined, number } from "../words.js";
import { Explanation } from "./explanation.js";

const TILES_AT_ONCE = 100;

/** Each has a file, a path and options; once asked about, `faces` or a `problem`, and a `stamp`. */
let photos = [];

const status = new Status();
const count = el("strong");
const explanation = new Explanation(() => draw());
const tiles = new GrowingList(
  "ul.strip",
  { key: (photo) => photo, look: () => 0, draw: tile },
  TILES_AT_ONCE,
);
const saveButton = button("plain", [icon("download"), "Save as CSV"], () =>
  status.run("Saving", save),
);
const summary = el(
  "div.spread.wrap",
  { hidden: true },
  count,
  el("div.actions", saveButton, button("plain", "Clear", clear)),
);
const batch = new Batch({
  label: "Identifying",
  // Photos wait while another screen shows, since it may change the gallery at every click.
  left: () => (node.isConnected ? unanswered().length : 0),
  step: () => identify(unanswered()[0]),
  drop() {
    photos = photos.filter((photo) => isAnswered(photo) || photo === explanation.photo);
    draw();
  },
});
const dropzone = new Dropzone({
  title: "Drop photos or videos here",
  hint: "They are not kept.",
  severalShots: false,
  takesVideo: true,
  onPhotos: add,
  onKind: lookAgain,
});

export const node = el(
  "section.stack",
  heading("Identify", "See who is in a photo."),
  dropzone.node,
  batch.node,
  summary,
  status.node,
  explanation.node,
  tiles.node,
);

export function refresh() {
  draw();
  explanation.refresh();
  if (batch.isPaused) batch.recount();
  else if (unanswered().length) batch.run();
}

const isAnswered = (photo) => photo.stamp === store.peopleStamp;
const unanswered = () =>
  photos.filter((photo) => !isAnswered(photo) && photo !== explanation.photo);

function add(picks) {
  const added = picks.map((pick) => ({
    ...pick,
    options: dropzone.options,
    names: el("span.names"),
  }));
  photos = [...added, ...photos];
  explanation.show(added.length === 1 ? added[0] : null);
  draw();
  if (unanswered().length) batch.run();
}

/** At the photo that is open or, if none is, at them all. */
function lookAgain() {
  const { options } = dropzone;
  if (explanation.photo) explanation.lookAgain(options);
  else for (const photo of photos) Object.assign(photo, { options, stamp: undefined });
  refresh();
}

function clear() {
  photos = [];
  explanation.show(null);
  batch.recount();
  draw();
  catchFocus(dropzone.node.querySelector("button"));
}

async function identify(photo) {
  const { options } = photo;
  const answer = { stamp: store.peopleStamp, faces: null, problem: null };
  try {
    answer.faces = await sendPhoto("identify", photo.file, options);
  } catch (problem) {
    if (!problem.isAboutOnePhoto) throw problem;
    answer.problem = problem;
  }
  if (photo.options === options) Object.assign(photo, answer);
  draw();
}

async function save() {
  const json = photos.flatMap(({ path: file, faces, problem }) =>
    problem
      ? { file, error: problem.message }
      : faces.map(({ portrait, candidates, ...face }) => ({
          ...face,
          file,
          candidates: candidates.slice(0, 2).map(({ regions, ...candidate }) => candidate),
        })),
  );
  saveBlob(await call("POST", "identify.csv", { json }), "identified.csv");
}

function draw() {
  dropzone.compact = photos.length > 0;
  summary.hidden = !photos.length;
  count.textContent = counted(photos.length, "photo");
  saveButton.disabled = !photos.every(isAnswered);
  tiles.set(photos);
  for (const photo of photos.filter(({ tab }) => tab)) {
    photo.tab.ariaPressed = String(photo === explanation.photo);
    fill(photo.names, isAnswered(photo) ? namesIn(photo) : "…");
  }
}

function namesIn({ faces, problem }) {
  if (problem) return el("span.muted", problem.cause === "no-face" ? "No face" : "Not used");
  const known = faces.filter(({ name }) => name !== null);
  const unknown = faces.length - known.length;
  const others = el("span.unknown", faces.length > 1 ? `${number(unknown)} unknown` : "Unknown");
  return joined([...[...new Set(known.map(labelOf))].map(named), ...(unknown ? [others] : [])]);
}

function tile(photo) {
  const show = () => {
    explanation.show(photo);
    refresh();
    summary.scrollIntoView({ block: "start" });
  };
  photo.tab = button(
    "tab",
    [thumbnail(photo.file), el("span.grow", photo.names, el("small", photo.path))],
    show,
  );
  // Tiles that "Show more" brings have no names until the next drawing.
  queueMicrotask(() => photo.names.hasChildNodes() || draw());
  return el("li", photo.tab);
}
