// One scanned photo or video in full, with its faces and the answers that each can be given.

import { get } from "../api.js";
import * as decisions from "../decisions.js";
import { openDialog } from "../dialogs.js";
import { el, fill, icon, named } from "../dom.js";
import { DRAWING_HELP, drawBox } from "../drawing.js";
import { Status, button, catchFocus, iconButton, waiting } from "../feedback.js";
import { KeyedList } from "../lists.js";
import { Loader } from "../loader.js";
import { labelOf, personOf } from "../people.js";
import { imageOf, scannedFace } from "../pictures.js";
import { Scene } from "../scene.js";
import { follow, store } from "../store.js";
import { baseName, span } from "../words.js";

const SIDES = { fitted: 1800, zoomed: 6000 };
const STYLES = {
  confirmed: "known",
  named: "known",
  suggested: "choice",
  unknown: "unknown",
  ignored: "ignored",
};
const STATES = { confirmed: "Confirmed", named: "Recognised", suggested: "Suggested" };

/** Resolves, on closing, to the id of the file last shown. `step` gives a neighbour's. */
export async function openPhoto(fileId, { faceId, step }) {
  const viewer = new PhotoViewer(fileId, faceId, step);
  await viewer.closed;
  return viewer.fileId;
}

const takenFor = ({ state, candidates }) => (STATES[state] ? personOf(candidates[0]) : null);

function titleOf(face) {
  if (face.name !== null) return labelOf(face);
  if (face.state === "suggested") return `${takenFor(face).label}?`;
  return face.state === "ignored" ? "Ignored" : "Unknown";
}

class PhotoViewer {
  #file = null;
  #scene = null;
  #faceId;
  #step;
  #status = new Status();
  #stage = el("div.main");
  #answers = el("div.actions.answers");
  #frames = el("div");
  #about = el("p.muted.fine");
  #add = button("plain", [icon("plus"), "Add a face"], () => this.#addFace());
  #drawing = null;
  #list = new KeyedList("ul.face-list", {
    key: ({ face }) => face.id,
    look: ({ face, place }) => [place, face.state, titleOf(face)],
    draw: ({ face, place }) => this.#row(face, place),
  });
  #loader = new Loader({
    key: () => [store.stamp, this.fileId],
    load: () => get(`files/${this.fileId}`),
    draw: (file) => this.#draw(file),
  });
  #framesLoader = new Loader({
    key: () => this.#faceId ?? null,
    load: () => this.#face?.time != null && get(`faces/${this.#faceId}`),
    draw: (track) => fill(this.#frames, track && frames(track)),
  });

  constructor(fileId, faceId, step) {
    this.fileId = fileId;
    this.#faceId = faceId;
    this.#step = step;
    const side = el(
      "div.side",
      this.#loader.status.node,
      this.#list.node,
      this.#frames,
      this.#answers,
      this.#status.node,
      el(
        "div.actions",
        this.#add,
        decisions.keyButton("plain", "Undo", "z", () => this.#undo()),
      ),
      this.#about,
    );
    const { dialog, label, closed } = openDialog("full.photo", "Photo", this.#stage, side);
    Object.assign(this, { label, closed });
    if (step) {
      label.after(
        iconButton("left", "Previous photo", () => this.#turn(-1)),
        iconButton("right", "Next photo", () => this.#turn(1)),
      );
    }
    dialog.addEventListener("keydown", (event) => this.#press(event));
    follow(() => this.#loader.refresh(), closed);
    this.#loader.refresh();
  }

  get #face() {
    return this.#file?.faces.find(({ id }) => id === this.#faceId);
  }

  #draw(file) {
    if (file.id !== this.#file?.id) this.#start(file);
    this.#file = file;
    const marks = file.faces.map((face) => ({
      box: face.box,
      label: titleOf(face),
      style: STYLES[face.state],
      isMinor: !takenFor(face),
    }));
    this.#scene.mark(file.is_video ? [] : marks);
    this.#list.set(file.faces.map((face, place) => ({ face, place })));
    this.#select(this.#face ?? file.faces[0]);
  }

  #start(file) {
    this.#drawing?.cancel();
    fill(this.label, baseName(file.file));
    fill(
      this.#about,
      file.file,
      file.taken && ` · taken ${file.taken.slice(0, 16).replace("T", " ")}`,
    );
    this.#add.hidden = file.is_video;
    let side = 0;
    const fetchPicture = async (wanted) => {
      if (wanted <= side) return;
      side = wanted;
      try {
        const image = await imageOf(await get(`files/${file.id}/picture`, { side }), "The photo");
        if (wanted === side) scene.show(image);
      } catch (error) {
        scene.show(el("p.notice.error", `The file cannot be shown. ${error.message}`));
      }
    };
    const scene = new Scene(file, {
      onPick: (place) => this.#select(this.#file.faces[place]),
      onZoom: (zoom) => zoom > 1 && fetchPicture(SIDES.zoomed),
    });
    scene.show(waiting("Loading"));
    fetchPicture(SIDES.fitted);
    fill(this.#stage, (this.#scene = scene).node);
  }

  #row(face, place) {
    const notes = [STATES[face.state], face.fault && `Too ${face.fault} to judge`, span(face)];
    const text = el(
      "span.grow",
      el(`strong.${STYLES[face.state]}`, named(titleOf(face))),
      el("small", notes.filter(Boolean).join(", ")),
    );
    const pick = () => this.#select(this.#file.faces[place]);
    return el(
      "li",
      button("tab", [el("small.figure", place + 1), scannedFace(face.id), text], pick),
    );
  }

  #select(face) {
    const hadFocus = this.#answers.contains(document.activeElement);
    this.#faceId = face?.id;
    this.#scene.select(this.#file.faces.indexOf(face));
    for (const { id } of this.#file.faces) {
      this.#list.nodeOf(id).firstChild.ariaPressed = String(id === face?.id);
    }
    const row = this.#list.nodeOf(face?.id);
    // The list alone is scrolled: on a phone, the photo must stay under the finger.
    if (row)
      this.#list.node.scrollTop =
        row.offsetTop - (this.#list.node.clientHeight - row.offsetHeight) / 2;
    fill(
      this.#answers,
      face
        ? this.#choices(face).map(([key, style, label, act]) =>
            decisions.keyButton(style, label, key, () => this.#run(() => act([face.id]))),
          )
        : el("p.muted", "No face was found."),
    );
    if (hadFocus) catchFocus(row?.firstChild);
    catchFocus(this.label);
    this.#framesLoader.refresh();
  }

  #choices(face) {
    const about = { person: takenFor(face), state: face.state };
    return decisions.answersFor(about, (_, saving) => saving);
  }

  #run(act) {
    return this.#status.run("Saving", async () => {
      const words = await act();
      await this.#loader.refresh();
      if (words) this.#status.say(words);
    });
  }

  #undo() {
    this.#run(decisions.undo);
  }

  async #addFace() {
    if (this.#drawing) return this.#drawing.cancel();
    const [{ id }, help] = [this.#file, el("p.notice.note.help", DRAWING_HELP)];
    this.#drawing = drawBox(this.#scene);
    this.#stage.append(help);
    this.#add.ariaPressed = "true";
    const box = await this.#drawing.drawn;
    this.#drawing = this.#add.ariaPressed = null;
    help.remove();
    catchFocus(this.#add);
    if (!box) return;
    this.#run(async () => {
      const face = await store.change("POST", `files/${id}/faces`, { json: { box } });
      await this.#loader.refresh();
      if (this.#file.id === id) this.#select(this.#file.faces.find((own) => own.id === face.id));
      return "The face is added.";
    });
  }

  #turn(places) {
    this.#status.run("", async () => {
      this.fileId = (await this.#step(places)) ?? this.fileId;
      await this.#loader.refresh();
    });
  }

  #moveBy(places) {
    const { faces } = this.#file;
    this.#select(faces[faces.indexOf(this.#face) + places] ?? this.#face);
    this.#list.nodeOf(this.#faceId)?.firstChild.focus();
  }

  #press(event) {
    const key = decisions.shortcutOf(event);
    if (!this.#file || this.#drawing) return;
    const choice =
      this.#face && !event.repeat && this.#choices(this.#face).find(([own]) => own === key);
    const act = {
      arrowleft: this.#step && (() => this.#turn(-1)),
      arrowright: this.#step && (() => this.#turn(1)),
      arrowup: () => this.#moveBy(-1),
      arrowdown: () => this.#moveBy(1),
      "+": () => this.#scene.zoomIn(),
      "=": () => this.#scene.zoomIn(),
      "-": () => this.#scene.zoomOut(),
      z: () => event.repeat || this.#undo(),
    }[key];
    if (!choice && !act) return;
    event.preventDefault();
    if (choice) this.#run(() => choice[3]([this.#faceId]));
    else act();
  }
}

const frames = (track) =>
  el(
    "div.stack.tight.frames",
    el("small", `Its best frames, from ${span(track)}`),
    el(
      "div.faces",
      Array.from({ length: track.frames }, (_, frame) => scannedFace(track.id, frame)),
    ),
  );
