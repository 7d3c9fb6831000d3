// Numbers, times and paths as people read them.

export const number = (value) => value.toLocaleString("en-GB");
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
export const peopleCount = (count) => counted(count, "person", "people");
export const percent = (share) =>
  share === null ? "–" : `${Number((100 * share).toPrecision(3))}%`;
export const score = (value) => value.toFixed(2);
const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${(Math.floor((seconds % 60) * 10) / 10).toFixed(1).padStart(4, "0")}`;
/** Of a track; null for a face in a photo. */
export const span = ({ start, end }) => (start === null ? null : `${clock(start)}–${clock(end)}`);
export const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
export const joined = (parts) => parts.flatMap((part, place) => (place ? [", ", part] : [part]));
