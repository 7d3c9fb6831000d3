// The ways in for photos: drop, paste, choose files or a folder, or use the camera.

import { takePhotos } from "./camera.js";
import { el, icon } from "./dom.js";
import { Status, button } from "./feedback.js";
import { fromDrop, fromFiles, withoutLitter } from "./files.js";

export const CROPPED = { cropped: true };
export const SMALL_FACES = { min_face: 40 };
const KINDS = [
  ["Ordinary photos", {}],
  ["Crowds with small faces", SMALL_FACES],
  ["Already cropped to a face", CROPPED],
];
// Phones offer their photo library only for image types; PGM and HEIC have none on some systems.
export const PHOTO_FILES = "image/*,.heic,.heif,.pgm,.ppm,.dng,.cr2,.cr3,.nef,.arw,.raf,.orf,.rw2";

const zones = new Map();

/** While `node` shows, `receive` gets what is dropped or pasted, and the element that it hit. */
export const takeDrops = (node, receive) => zones.set(node, receive);

/** A menu whose `options` are the finder's query. */
export class PhotoKind {
  node = el(
    "select",
    { "aria-label": "Kind of photo" },
    KINDS.map(([label]) => el("option", label)),
  );

  get options() {
    return KINDS[this.node.selectedIndex][1];
  }
}

/** `onPhotos` gets the picks. `onKind` hears of another kind of photo. */
export class Dropzone {
  #kind = new PhotoKind();
  #status = new Status();
  #onPhotos;

  constructor({ title, hint, severalShots, takesVideo, onPhotos, onKind }) {
    this.#kind.node.addEventListener("change", () => onKind?.());
    const accept = takesVideo ? `${PHOTO_FILES},video/*` : PHOTO_FILES;
    this.#onPhotos = onPhotos;
    const photos = this.#input({ multiple: true, accept, name: "photos" });
    const folder = this.#input({ webkitdirectory: true, name: "folder" });
    // Over plain HTTP a browser lends its camera to localhost alone, but a phone opens its own app.
    const cameraApp = this.#input({ accept: "image/*", capture: "user" });
    const useCamera = async () => {
      if (!navigator.mediaDevices) return cameraApp.click();
      const files = await takePhotos(severalShots);
      if (files.length) this.receive(fromFiles(files));
    };
    this.node = el(
      "div.dropzone",
      el("div.invitation", icon("photo"), el("strong", title), el("p", hint)),
      el(
        "div.actions",
        button("primary", "Choose photos", () => photos.click()),
        button("plain", [icon("folder"), "Folder"], () => folder.click()),
        button("plain", [icon("camera"), "Camera"], useCamera),
      ),
      this.#kind.node,
      this.#status.node,
      photos,
      folder,
      cameraApp,
    );
    takeDrops(this.node, (picks) => this.receive(picks));
  }

  get options() {
    return this.#kind.options;
  }

  /** Shrink to a strip, once there are results to make room for. */
  set compact(isCompact) {
    this.node.classList.toggle("compact", isCompact);
  }

  receive(picks) {
    return this.#status.run("Reading", async () => {
      const found = await withoutLitter(await picks);
      if (!found.length) throw new Error("There are no photos in that.");
      await this.#onPhotos(found);
    });
  }

  #input(attributes) {
    const onchange = ({ target }) => {
      this.receive(fromFiles(target.files));
      target.value = "";
    };
    return el("input", { type: "file", hidden: true, onchange, ...attributes });
  }
}

/** The whole window is the target: a near miss would make the browser leave for the photo. */
export function acceptDrops() {
  const current = () =>
    !document.querySelector("dialog") &&
    zones.get([...zones.keys()].find((node) => node.isConnected));
  const highlight = (isOn) => document.body.classList.toggle("dragging", isOn);
  const onFiles = (type, handle) =>
    addEventListener(type, (event) => {
      const transfer = event.dataTransfer ?? event.clipboardData;
      if (!transfer.types.includes("Files")) return;
      event.preventDefault();
      highlight(type === "dragover");
      handle(transfer, current(), event.target);
    });
  onFiles("dragover", (transfer, receive) => (transfer.dropEffect = receive ? "copy" : "none"));
  onFiles("drop", (transfer, receive, target) => receive && receive(fromDrop(transfer), target));
  onFiles("paste", (transfer, receive) => receive && receive(fromFiles(transfer.files)));
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
}
