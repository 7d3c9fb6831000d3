// A photo that can be zoomed, with a button over each face.

import { el, fill } from "./dom.js";
import { iconButton } from "./feedback.js";
import { placeLabels } from "./labels.js";

const ZOOM_STEP = 1.6;
const MOST_ZOOM = 16;
// A finger may miss a small face by this many pixels.
const REACH = 16;
const LEAST_DRAG = 5;

export class Scene {
  #picture = el("div.picture");
  #layer = el("div.marks");
  #marks = [];
  #boxes = [];
  #tags = [];
  #zoom = 1;
  #wasDragged = false;
  #onPick;
  #onZoom;

  /** `width` and `height` are of the photo that boxes are measured in. */
  constructor({ width, height, picture }, { onPick, onZoom } = {}) {
    Object.assign(this, { width, height });
    this.#onPick = onPick;
    this.#onZoom = onZoom;
    this.photo = el(
      "div.scene",
      { "--aspect": width / height, onclick: (event) => this.#pickNear(event) },
      this.#picture,
      this.#layer,
    );
    this.stage = el("div.stage", { onpointerdown: (event) => this.#drag(event) }, this.photo);
    this.stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.node = el(
      "div.viewer",
      { "--aspect": width / height },
      this.stage,
      el(
        "div.zoom",
        iconButton("minus", "Zoom out", () => this.zoomOut()),
        iconButton("plus", "Zoom in", () => this.zoomIn()),
      ),
    );
    if (picture) this.show(el("img", { src: picture, alt: "The photo", draggable: "false" }));
    new ResizeObserver(() => this.#placeLabels()).observe(this.photo);
  }

  show(content) {
    fill(this.#picture, content);
  }

  /** `marks` have a box, a label and a style. Their numbers count from 1. */
  mark(marks) {
    const focused = this.#boxes.indexOf(document.activeElement);
    this.#marks = marks;
    this.#boxes = marks.map(({ box, label, style }, place) =>
      el(`button.box.${style}`, {
        type: "button",
        "aria-label": label,
        title: label,
        "data-place": place,
        ...this.placeOf(box),
      }),
    );
    this.#tags = marks.map(({ label, style, isMinor }, place) =>
      [...(isMinor ? [] : [label]), String(place + 1)].map((text) =>
        el(`bdi.tag.${style}`, { "data-place": place, "aria-hidden": "true" }, text),
      ),
    );
    fill(this.#layer, this.#boxes, this.#tags);
    this.#boxes[focused]?.focus({ preventScroll: true });
    this.#placeLabels();
  }

  select(chosen) {
    this.#boxes.forEach((box, place) => (box.ariaPressed = String(place === chosen)));
    if (this.#zoom > 1)
      this.#boxes[chosen]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  placeOf([left, top, width, height]) {
    return {
      "--left": left / this.width,
      "--top": top / this.height,
      "--width": width / this.width,
      "--height": height / this.height,
    };
  }

  /** Where a pointer is, in the photo's pixels. */
  pointOf({ clientX, clientY }) {
    const { left, top, width } = this.photo.getBoundingClientRect();
    return [clientX - left, clientY - top].map((offset) => (offset * this.width) / width);
  }

  zoomIn() {
    const chosen = this.#layer.querySelector("[aria-pressed=true]");
    this.#zoomBy(ZOOM_STEP, middleOf(chosen ?? this.stage), middleOf(this.stage));
  }

  zoomOut() {
    this.#zoomBy(1 / ZOOM_STEP, middleOf(this.stage));
  }

  /** What was at the screen's point `from` ends up at `to`. */
  #zoomBy(factor, from, to = from) {
    const [x, y] = this.pointOf(from);
    this.#zoom = Math.min(Math.max(this.#zoom * factor, 1), MOST_ZOOM);
    this.photo.style.setProperty("--zoom", this.#zoom);
    const { left, top, width } = this.photo.getBoundingClientRect();
    const scale = width / this.width;
    this.stage.scrollBy(left + x * scale - to.clientX, top + y * scale - to.clientY);
    this.#onZoom?.(this.#zoom);
  }

  /** A pinch on a touchpad comes as a wheel with Ctrl. */
  #wheel(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.#zoomBy(Math.exp(-Math.max(-40, Math.min(event.deltaY, 40)) / 100), event);
  }

  #drag(start) {
    this.#wasDragged = false;
    if (start.pointerType !== "mouse" || start.defaultPrevented || start.target === this.stage)
      return;
    const { scrollLeft, scrollTop } = this.stage;
    const released = new AbortController();
    const move = ({ clientX, clientY }) => {
      const [across, down] = [start.clientX - clientX, start.clientY - clientY];
      this.#wasDragged ||= Math.hypot(across, down) > LEAST_DRAG;
      this.stage.scrollTo(scrollLeft + across, scrollTop + down);
    };
    addEventListener("pointermove", move, released);
    addEventListener("pointerup", () => released.abort(), released);
  }

  /** Boxes overlap in a crowd, so a pointer means the face whose middle is nearest. */
  #pickNear(event) {
    const isByKey = !event.detail;
    if (this.#wasDragged && !isByKey) return;
    if (isByKey || event.target.matches(".tag")) {
      const { place } = event.target.dataset;
      return place && this.#onPick?.(Number(place));
    }
    const [x, y] = this.pointOf(event);
    const reach = (REACH * this.width) / this.photo.clientWidth;
    const distances = this.#marks.map(({ box: [left, top, width, height] }) => {
      const [across, down] = [x - left - width / 2, y - top - height / 2].map(Math.abs);
      const outside = Math.max(across - width / 2, down - height / 2);
      return outside > reach ? Infinity : Math.hypot(across, down) + (outside > 0) * this.width;
    });
    const nearest = Math.min(...distances);
    if (nearest < Infinity) this.#onPick?.(distances.indexOf(nearest));
  }

  #placeLabels() {
    const room = { width: this.photo.clientWidth, height: this.photo.clientHeight };
    const boxes = this.#marks.map(({ box }) => {
      const [left, top, width, height] = box.map((side) => (side * room.width) / this.width);
      return { left, top, width, height };
    });
    placeLabels(boxes, this.#tags, room);
  }
}

function middleOf(node) {
  const { left, top, width, height } = node.getBoundingClientRect();
  return { clientX: left + width / 2, clientY: top + height / 2 };
}

export const numberedBoxes = (boxes) =>
  boxes.map((box, place) => ({ box, label: `Face ${place + 1}`, style: "choice" }));
