// Stored faces and thumbnails. They are fetched by script, since an <img> cannot send the token.

import { get } from "./api.js";
import { el, icon } from "./dom.js";
import { store } from "./store.js";
import { sendPhoto } from "./uploads.js";

// A browser opens six connections to a server, and a decision must not wait behind pictures.
const AT_ONCE = 3;
const THUMBNAIL_SIDE = 400;

const loads = new WeakMap();
const queue = [];
let fetching = 0;

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      observer.unobserve(target);
      queue.push(target);
    }
    fetchNext();
  },
  { rootMargin: "400px" },
);

function fetchNext() {
  while (fetching < AT_ONCE && queue.length) {
    const frame = queue.shift();
    if (frame.isConnected) show(frame);
    else observer.observe(frame);
  }
}

async function show(frame) {
  fetching++;
  try {
    frame.replaceChildren(await loads.get(frame)());
  } catch (error) {
    frame.replaceChildren(icon("photo"));
    if (error.isUnanswered) {
      store.addEventListener("answer", () => observer.observe(frame), { once: true });
    }
  }
  fetching--;
  fetchNext();
}

function whenSeen(selector, load) {
  const frame = el(selector);
  loads.set(frame, load);
  observer.observe(frame);
  return frame;
}

export async function imageOf(blob, alt = "") {
  const image = el("img", { src: URL.createObjectURL(blob), alt, draggable: "false" });
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror })).finally(() =>
    URL.revokeObjectURL(image.src),
  );
  return image;
}

export const served = (selector, path, query, alt) =>
  whenSeen(selector, async () => imageOf(await get(path, query), alt));

export const storedFace = (photoId, alt) => served("span.face", `photos/${photoId}`, {}, alt);

export const scannedFace = (faceId, frame = 0) =>
  served("span.face", `faces/${faceId}/picture`, { frame });

export const scannedPhoto = (fileId) =>
  served("span.face.landscape", `files/${fileId}/picture`, { side: THUMBNAIL_SIDE });

export const inlineFace = (dataUrl, alt) => el("span.face", el("img", { src: dataUrl, alt }));

/** The server draws what a browser cannot, such as HEIC, TIFF and video. */
export const thumbnail = (file) =>
  whenSeen("span.face", () =>
    imageOf(file).catch(async () => imageOf(await sendPhoto("thumbnail", file))),
  );
