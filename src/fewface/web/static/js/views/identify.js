// Identify: a strip of the photos given, and one of them in full.

import { gallery, sendPhoto } from "../api.js";
import { el, fill, named } from "../dom.js";
import { CROPPED, Dropzone, SMALL_FACES } from "../dropzone.js";
import { Batches, Status, button, heading, waiting } from "../feedback.js";
import { boxedPhoto, thumbnail } from "../pictures.js";
import { number } from "../words.js";
import { verdict } from "./verdict.js";

const strip = el("div.strip", { role: "group", "aria-label": "Photos" });
const detail = el("div.detail");
const batches = new Batches();
const dropzone = new Dropzone({
  title: "Drop photos here",
  hint: "They are not kept.",
  severalShots: false,
  onPhotos: identifyAll,
});
let photos = [];
let shown = null;

export const node = el(
  "section.stack",
  heading("Identify", "See who is in a photo."),
  dropzone.node,
  batches.node,
  strip,
  detail,
);

export function refresh() {
  if (shown && shown.modified !== gallery.summary.modified) open(shown.photo);
}

function identifyAll(picks) {
  const batch = (photos = picks.map((pick) => newPhoto(pick, dropzone.options)));
  dropzone.compact = true;
  fill(strip);
  strip.hidden = batch.length === 1;
  const work = async (photo) => {
    if (photos !== batch) return;
    strip.append(photo.tab);
    if (photo === batch[0]) await open(photo);
    else summarise(photo, await sendPhoto("identify", photo.file, photo.options));
  };
  batches.add("Identifying", batch, work, summariseFailure);
}

function newPhoto({ file, path }, options) {
  const photo = { file, options, label: path.join("/"), face: 0, names: el("span.names", "…") };
  const text = el("span.grow", photo.names, el("small", photo.label));
  photo.tab = button("tab", [thumbnail(file), text], () => open(photo), {
    "aria-pressed": "false",
  });
  return photo;
}

function summarise(photo, faces) {
  const names = faces.filter((face) => face.name !== null).map((face) => named(face.name));
  const unknown = faces.length - names.length;
  if (unknown)
    names.push(el("span.unknown", faces.length > 1 ? `${number(unknown)} unknown` : "Unknown"));
  fill(
    photo.names,
    names.flatMap((name, index) => (index ? [", ", name] : [name])),
  );
}

function summariseFailure(photo, problem) {
  fill(photo.names, el("span.muted", problem.cause === "no-face" ? "No face" : "Not used"));
}

/** Show a photo in full. `news` is what a correction has just done. */
async function open(photo, news) {
  shown?.photo.tab.setAttribute("aria-pressed", "false");
  photo.tab.setAttribute("aria-pressed", "true");
  if (shown?.photo !== photo) fill(detail, el("div.card.empty", waiting("Looking for faces")));
  const turn = (shown = { photo, modified: gallery.summary.modified });
  try {
    const answer = await sendPhoto("explain", photo.file, photo.options);
    summarise(photo, answer.faces);
    if (shown === turn) draw(photo, answer, news);
  } catch (problem) {
    summariseFailure(photo, problem);
    if (shown === turn) drawFailure(photo, problem);
  }
}

function draw(photo, answer, news) {
  const marks = answer.faces.map(({ box, name }) => ({
    box,
    label: name ?? "Unknown",
    style: name === null ? "unknown" : "known",
  }));
  const { node: scene, boxes } = boxedPhoto(answer, marks, (index) => select(index));
  const panel = el("div.panel");
  function select(index, latest) {
    photo.face = index;
    boxes.forEach((box, other) => box.setAttribute("aria-pressed", String(other === index)));
    const source = { file: photo.file, options: { ...photo.options, face: index + 1 } };
    const card = verdict(
      answer.faces[index],
      source,
      latest,
      (done) => shown.photo === photo && open(photo, done),
    );
    fill(panel, card.node);
    if (latest) card.status.catchFocus();
  }
  const hint = boxes.length > 1 ? `${number(boxes.length)} faces: choose one to see why` : "1 face";
  const caption = el("figcaption", el("span", photo.label), el("span", hint));
  fill(detail, el("figure.card", el("div.stage", scene), caption), panel);
  select(Math.min(photo.face, boxes.length - 1), news);
}

function drawFailure(photo, problem) {
  const retry = (label, options) =>
    button("plain", label, () => open(Object.assign(photo, { options })));
  const remedies = [
    problem.cause === "no-face" && retry("Use as a cropped face", CROPPED),
    problem.cause === "no-face" &&
      photo.options !== SMALL_FACES &&
      retry("Look for small faces", SMALL_FACES),
    !problem.isAboutOnePhoto && retry("Try again", photo.options),
  ];
  const status = new Status();
  fill(
    detail,
    el(
      "div.card.empty",
      thumbnail(photo.file),
      el("strong", photo.label),
      status.node,
      el("div.actions", remedies),
    ),
  );
  status.fail(problem);
}
