// Drawing a box round a face, by pointer or by keyboard.

import { el } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// Shares of the photo's shorter side.
const FIRST_SIDE = 0.2;
const STEP = 0.02;
const LEAST_PIXELS = 8;

export const DRAWING_HELP =
  "Drag a box round the face. Or move it with the arrows, size it with Shift and press Enter.";

/** Returns `cancel()`, and `drawn`: a promise of the box, or of nothing if it was cancelled. */
export function drawBox(scene) {
  const { promise: drawn, resolve } = Promise.withResolvers();
  const unit = Math.min(scene.width, scene.height);
  const side = FIRST_SIDE * unit;
  const frame = el("div.box.choice");
  const sheet = el(
    "div.sheet",
    { tabindex: 0, role: "application", "aria-label": DRAWING_HELP, onpointerdown, onkeydown },
    frame,
  );
  let box;

  function moveTo(...place) {
    box = place;
    for (const pair of Object.entries(scene.placeOf(box))) frame.style.setProperty(...pair);
  }

  function onpointerdown(start) {
    start.preventDefault();
    const [x, y] = scene.pointOf(start);
    moveTo(x, y, 0, 0);
    sheet.setPointerCapture(start.pointerId);
    sheet.onpointermove = (event) => {
      const [toX, toY] = scene.pointOf(event);
      moveTo(Math.min(x, toX), Math.min(y, toY), Math.abs(toX - x), Math.abs(toY - y));
    };
    sheet.onpointerup = () => {
      sheet.onpointermove = null;
      if (Math.min(box[2], box[3]) >= LEAST_PIXELS) resolve(box);
    };
  }

  function onkeydown(event) {
    const [across, down] = (ARROWS[event.key] ?? []).map((way) => way * STEP * unit);
    const [left, top, width, height] = box;
    if (event.key === "Enter") resolve(box);
    else if (event.key === "Escape") resolve();
    else if (across === undefined) return;
    else if (!event.shiftKey) moveTo(left + across, top + down, width, height);
    else
      moveTo(left, top, ...[width + across, height + down].map((v) => Math.max(v, LEAST_PIXELS)));
    event.preventDefault();
    event.stopPropagation();
  }

  moveTo((scene.width - side) / 2, (scene.height - side) / 2, side, side);
  sheet.addEventListener("click", (event) => event.stopPropagation());
  scene.photo.append(sheet);
  sheet.focus({ preventScroll: true });
  return { drawn: drawn.finally(() => sheet.remove()), cancel: () => resolve() };
}
