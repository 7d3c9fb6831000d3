// The faces of people who are not enrolled, on which the threshold is checked.

import { get } from "../api.js";
import { Batch } from "../batch.js";
import { confirmed } from "../dialogs.js";
import { el } from "../dom.js";
import { Dropzone } from "../dropzone.js";
import { Status, button, catchFocus, iconButton } from "../feedback.js";
import { GrowingList } from "../lists.js";
import { Loader } from "../loader.js";
import { storedFace } from "../pictures.js";
import { removePhoto } from "../removing.js";
import { store } from "../store.js";
import { sendPhoto, whySkipped } from "../uploads.js";
import { counted } from "../words.js";

const waiting = [];
let reasons = [];

const status = new Status();
const count = el("span");
const held = el("div.spread", count, button("plain.warning", "Remove all", removeAll));
const faces = new GrowingList("ul.faces.removable", { key: (id) => id, draw: face }, 24);
const skipped = new GrowingList(
  "ul.rows.muted",
  { key: (row) => row, draw: ({ words }) => el("li", words) },
  5,
);
const loader = new Loader({
  key: () => store.peopleStamp,
  load: () => get("strangers"),
  draw(ids) {
    count.textContent = `${counted(ids.length, "face")} kept`;
    held.hidden = !ids.length;
    faces.set(ids);
    // A reason may name an enrolled person.
    skipped.set(
      (reasons = reasons.filter(({ stamp }) => (stamp ?? store.peopleStamp) === store.peopleStamp)),
    );
  },
});
const batch = new Batch({
  label: "Adding",
  isLostOnLeaving: true,
  left: () => waiting.length,
  step: addNext,
  async rest() {
    await store.refresh();
    for (const reason of reasons) reason.stamp ??= store.peopleStamp;
    skipped.set(reasons);
  },
  drop: () => waiting.splice(0),
});
const dropzone = new Dropzone({
  title: "Drop photos of strangers",
  hint: "Every face is kept.",
  severalShots: true,
  onPhotos(picks) {
    waiting.push(...picks.map((pick) => ({ ...pick, options: dropzone.options })));
    batch.run();
  },
});
dropzone.compact = true;

export const node = el(
  "div.card.stack.strangers",
  el("h2", "Strangers"),
  el(
    "p.muted",
    "Photos of people who are not enrolled turn an estimated rate into a measured one. Use photos like those you will identify.",
  ),
  dropzone.node,
  batch.node,
  skipped.node,
  loader.status.node,
  status.node,
  held,
  faces.node,
);

export const refresh = () => loader.refresh();

async function addNext() {
  const [{ file, path, options }] = waiting;
  try {
    const outcome = await sendPhoto("strangers", file, options);
    if (outcome.status === "skipped") throw whySkipped(outcome);
  } catch (problem) {
    if (!problem.isAboutOnePhoto) throw problem;
    reasons.push({ words: `${path}: ${problem.message}` });
  }
  waiting.shift();
}

function face(id) {
  const remove = () => status.run("Removing", () => removePhoto(id));
  return el(
    "li",
    storedFace(id, `Photo ${id}`),
    el("div.actions", iconButton("bin", `Remove photo ${id}`, remove)),
  );
}

async function removeAll() {
  if (
    !(await confirmed(
      "Remove all strangers?",
      "Their faces are erased for good.",
      "Remove for good",
    ))
  )
    return;
  await status.run("Removing", () => store.change("DELETE", "strangers"));
  await loader.refresh();
  catchFocus(status.node);
}
