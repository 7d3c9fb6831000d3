// Compare: are the faces of two photos one person's?

import { el, fill } from "../dom.js";
import { PHOTO_FILES, PhotoKind, takeDrops } from "../dropzone.js";
import { button, heading, waiting } from "../feedback.js";
import { Loader } from "../loader.js";
import { Scene, numberedBoxes } from "../scene.js";
import { store } from "../store.js";
import { sendPhoto, sendPhotos } from "../uploads.js";
import { percent, score } from "../words.js";

const RATE = 0.01;

let picked = 0;

/** One of the two photos. `face` is the number of the one that is meant, once that is known. */
class Side {
  file = null;
  face = null;
  turn = 0;
  #view = el("div.grow.stack.tight");
  #loader = new Loader({
    key: () => [this.turn, kind.options],
    load: () => this.file && sendPhoto("faces", this.file, kind.options),
    draw: (found) => found && this.#draw(found),
  });

  constructor(title) {
    const onchange = ({ target }) => {
      this.take(target.files[0]);
      target.value = "";
    };
    const input = el("input", {
      type: "file",
      accept: PHOTO_FILES,
      hidden: true,
      name: title,
      onchange,
    });
    const choose = button("plain", "Choose a photo", () => input.click());
    this.node = el(
      "section.card.stack",
      el("div.spread", el("h2", title), choose),
      this.#loader.status.node,
      this.#view,
      input,
    );
    fill(this.#view, el("p.slot.muted", "Choose a photo, or drop one here."));
  }

  take(file) {
    if (!file) return;
    Object.assign(this, { file, face: null, turn: ++picked });
    fill(this.#view, el("div.slot", waiting("Looking for faces")));
    result.refresh();
    this.#loader.refresh().then(() => this.#view.querySelector(".slot")?.remove());
  }

  #draw(found) {
    const note = el("p.muted.fine", `${this.file.name}: choose which face to compare.`);
    const pick = (place) => {
      this.face = place + 1;
      scene.select(place);
      note.textContent = this.file.name;
      result.refresh();
    };
    const scene = new Scene(found, { onPick: pick });
    fill(this.#view, scene.node, note);
    scene.mark(numberedBoxes(found.boxes));
    if (found.boxes.length === 1) pick(0);
  }
}

const kind = new PhotoKind();
const sides = [new Side("First"), new Side("Second")];
const answer = el("div.comparison", { "aria-live": "polite" });
const result = new Loader({
  key: () => [store.summary.weights, ...sides.map(({ turn, face }) => [turn, face])],
  load() {
    fill(answer);
    const [face, other] = sides.map((side) => side.face);
    const query = { ...kind.options, face, other_face: other, false_accept: RATE };
    return (
      face &&
      other &&
      sendPhotos(
        "verify",
        sides.map(({ file }) => file),
        query,
      )
    );
  },
  draw: (verification) => fill(answer, verification && verdict(verification)),
});
kind.node.addEventListener("change", () => sides.forEach((side) => side.take(side.file)));

export const node = el(
  "section.stack",
  el(
    "div.spread.wrap",
    heading("Compare", "Are these two the same person? Neither photo is kept."),
    kind.node,
  ),
  el(
    "div.sides",
    sides.map((side) => side.node),
  ),
  result.status.node,
  answer,
);

takeDrops(node, async (picks, target) => {
  const files = (await picks).map(({ file }) => file);
  if (files.length > 1) return sides.forEach((side, place) => side.take(files[place]));
  (
    sides.find((side) => side.node.contains(target)) ??
    sides.find(({ file }) => !file) ??
    sides[1]
  ).take(files[0]);
});

function verdict({ same, fault, score: own, threshold }) {
  const title = same
    ? "The same person"
    : fault
      ? `A face is too ${fault} to judge`
      : "Not the same person";
  return el(
    "div.card",
    el(same ? "h2.known" : "h2.unknown", title),
    el(
      "p.muted",
      `Score ${score(own)}. The threshold, ${score(threshold)}, lets about ${percent(RATE)} of different people pass.`,
    ),
  );
}
