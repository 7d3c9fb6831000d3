// Where the names go on a photo: whole, and over no face and no other name.

const GAP = 3;
// Beside a smaller box, a label hides more than it tells. Zooming in brings it out.
const LEAST_BOX = 18;

const meet = (a, b) =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

function spotsBeside(box, { width, height }, room) {
  const left = Math.max(0, Math.min(box.left + (box.width - width) / 2, room.width - width));
  return [
    { left, top: box.top + box.height + GAP },
    { left, top: box.top - height - GAP },
    { left: box.left + box.width + GAP, top: box.top },
    { left: box.left - width - GAP, top: box.top },
  ].map((spot) => ({ ...spot, width, height }));
}

/** Each box has some `tags`, longest first. The first that fits is shown, if any does. */
export function placeLabels(boxes, tags, room) {
  for (const tag of tags.flat()) tag.hidden = false;
  const sizes = tags.map((own) =>
    own.map((tag) => ({ width: tag.offsetWidth, height: tag.offsetHeight })),
  );
  const taken = [...boxes];
  const isFree = (spot) =>
    Math.min(spot.left, spot.top) >= 0 &&
    spot.left + spot.width <= room.width &&
    spot.top + spot.height <= room.height &&
    !taken.some((other) => meet(spot, other));
  boxes.forEach((box, place) => {
    const spots = sizes[place].map((size) => spotsBeside(box, size, room).find(isFree));
    const choice = box.width < LEAST_BOX ? -1 : spots.findIndex(Boolean);
    tags[place].forEach((tag, own) => (tag.hidden = own !== choice));
    if (choice < 0) return;
    tags[place][choice].style.translate = `${spots[choice].left}px ${spots[choice].top}px`;
    taken.push(spots[choice]);
  });
}
