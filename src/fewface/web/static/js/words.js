// Numbers, times and paths as people read them.

export const number = (value) => value.toLocaleString("en-GB");
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
export const peopleCount = (count) => counted(count, "person", "people");
export const percent = (share) =>
  share === null ? "–" : `${Number((100 * share).toPrecision(3))}%`;
export const score = (value) => value.toFixed(2);
export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
/** Of a track; null for a face in a photo. */
export const span = ({ start, end }) => (start === null ? null : `${clock(start)}–${clock(end)}`);
export const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
export const joined = (parts) => parts.flatMap((part, place) => (place ? [", ", part] : [part]));
