// A page of scanned faces, of which many can be chosen at once, by pointer or by keyboard.

import { get } from "../api.js";
import { el } from "../dom.js";
import { button, iconButton } from "../feedback.js";
import { PagedList } from "../lists.js";
import { scannedFace } from "../pictures.js";
import { baseName, span } from "../words.js";
import { openPhoto } from "./photo.js";

const PAGE = 60;

export class FaceGrid {
  #chosen = new Set();
  /** Faces that have been answered, and whether the server has that answer yet. */
  #answered = new Map();
  /** Every answer changes the server's order, but a face must not move under the user's hand. */
  #places = new Map();
  #cursor = null;
  #onChoice;

  /** `query()` says which faces; `onChoice` hears that other faces are chosen or shown. */
  constructor({ query, empty, onChoice }) {
    this.#onChoice = onChoice;
    this.pages = new PagedList("ul.face-grid", {
      size: PAGE,
      query,
      load: (page) => this.#load(page),
      key: (face) => face.id,
      look: (face) => face.file,
      draw: (face) => this.#tile(face),
      drawn: ({ saved }) => {
        saved.forEach((id) => this.#answered.delete(id));
        this.#mark();
      },
      empty,
    });
    this.node = this.pages.node;
  }

  get shown() {
    return this.pages.items.map(({ id }) => id).filter((id) => !this.#answered.has(id));
  }

  get chosen() {
    return this.shown.filter((id) => this.#chosen.has(id));
  }

  /** What a key acts on: the chosen faces, or else the one that has the focus. */
  get target() {
    return this.chosen.length ? this.chosen : this.#hasFocus ? [this.#cursor] : [];
  }

  get #hasFocus() {
    return this.#tileOf(this.#cursor) === document.activeElement;
  }

  #tileOf(id) {
    return this.pages.list.nodeOf(id)?.firstChild;
  }

  clear() {
    this.#chosen.clear();
    this.#places.clear();
    this.pages.clear();
    this.#mark();
  }

  focus(id = this.#cursor) {
    this.#tileOf(id)?.focus();
  }

  chooseAll(isChosen = this.chosen.length < this.shown.length) {
    this.#chosen = new Set(isChosen ? this.shown : []);
    this.#mark();
  }

  /** Move by columns and rows. With `isExtending`, the faces passed are chosen. */
  move(across, down, isExtending) {
    const [{ shown }, from] = [this, this.#cursor];
    const columns = getComputedStyle(this.pages.list.node).gridTemplateColumns.split(" ").length;
    const place = shown.indexOf(from) + (this.#hasFocus ? across + down * columns : 0);
    const to = shown[Math.max(0, Math.min(place, shown.length - 1))];
    if (isExtending) this.#chooseBetween(from, to);
    this.focus(to);
    this.#mark();
  }

  async showPhoto(id = this.#cursor) {
    const face = this.pages.items.find((own) => own.id === id);
    if (!face) return;
    await openPhoto(face.file_id, { faceId: id });
    this.focus();
  }

  /** Take faces away at once, so that the next key need not wait for `saving`. */
  async answer(ids, saving) {
    const before = this.shown;
    ids.forEach((id) => this.#answered.set(id, false));
    this.#chosen.clear();
    const later = before.slice(before.indexOf(ids[0])).find((id) => !this.#answered.has(id));
    this.#cursor = later ?? this.shown.at(-1);
    this.#mark();
    this.focus();
    try {
      return await saving;
    } catch (error) {
      ids.forEach((id) => this.#answered.delete(id));
      this.#mark();
      throw error;
    } finally {
      ids.forEach((id) => this.#answered.has(id) && this.#answered.set(id, true));
      this.pages.loader.reload();
    }
  }

  async #load(query) {
    const saved = [...this.#answered.keys()].filter((id) => this.#answered.get(id));
    const { total, faces } = await get("faces", query);
    // The face that the user is looking at stays, though other answers may have settled it.
    while (this.#hasFocus && !faces.some(({ id }) => id === this.#cursor)) {
      const id = this.#cursor;
      const face = await get(`faces/${id}`).catch(() => null);
      if (face && face.state !== "confirmed" && face.state !== "ignored") faces.push(face);
      else if (id === this.#cursor) break;
    }
    for (const { id } of faces) if (!this.#places.has(id)) this.#places.set(id, this.#places.size);
    faces.sort((a, b) => this.#places.get(a.id) - this.#places.get(b.id));
    return { total, items: faces, saved };
  }

  #chooseBetween(...ends) {
    const [first, last] = ends.map((id) => this.shown.indexOf(id)).sort((a, b) => a - b);
    this.shown.slice(Math.max(first, 0), last + 1).forEach((id) => this.#chosen.add(id));
  }

  #tile(face) {
    const { id } = face;
    let from;
    const choose = ({ shiftKey }) => {
      if (shiftKey) this.#chooseBetween(from ?? id, id);
      else if (!this.#chosen.delete(id)) this.#chosen.add(id);
      this.focus(id);
      this.#mark();
    };
    const caption = [baseName(face.file), span(face)].filter(Boolean).join(" ");
    const tile = button("tile", [scannedFace(id), el("small", caption)], choose, {
      "data-face": id,
      onpointerdown: () => (from = this.#cursor),
      onfocus: () => {
        this.#cursor = id;
        this.#mark();
      },
    });
    return el(
      "li",
      tile,
      iconButton("expand", "Show the photo", () => this.showPhoto(id), { tabindex: -1 }),
    );
  }

  #mark() {
    const { shown } = this;
    if (!shown.includes(this.#cursor)) this.#cursor = shown[0] ?? null;
    this.#chosen = new Set(this.chosen);
    for (const { id } of this.pages.items) {
      const tile = this.#tileOf(id);
      tile.parentNode.hidden = this.#answered.has(id);
      tile.ariaPressed = String(this.#chosen.has(id));
      tile.tabIndex = id === this.#cursor ? 0 : -1;
    }
    this.#onChoice();
  }
}
