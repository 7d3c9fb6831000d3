// Numbers as people read them.

export const number = (value) => value.toLocaleString("en-GB");
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
export const peopleCount = (count) => counted(count, "person", "people");
export const percent = (share) =>
  share === null ? "–" : `${Number((100 * share).toPrecision(3))}%`;
export const score = (value) => value.toFixed(2);
