// Stored faces, thumbnails of the user's files, and photos with boxes on them.

import { call, sendPhoto } from "./api.js";
import { el, icon } from "./dom.js";

const NEARLY_IN_VIEW = { rootMargin: "300px" };

function whenSeen(node, load) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    load().catch(() => node.replaceChildren(icon("photo")));
  }, NEARLY_IN_VIEW);
  observer.observe(node);
  return node;
}

async function imageOf(blob, alt) {
  const image = el("img", { src: URL.createObjectURL(blob), alt, draggable: "false" });
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror })).finally(() =>
    URL.revokeObjectURL(image.src),
  );
  return image;
}

/** Fetched by script, since an <img> cannot send the token. */
export function storedFace(photoId, alt = "") {
  const frame = el("span.face");
  return whenSeen(frame, async () =>
    frame.append(await imageOf(await call("GET", `photos/${photoId}`), alt)),
  );
}

export const inlineFace = (dataUrl, alt) => el("span.face", el("img", { src: dataUrl, alt }));

/** The server draws the formats that a browser cannot, such as HEIC and TIFF. */
export function thumbnail(file) {
  const frame = el("span.face");
  const byServer = async () => imageOf(await sendPhoto("thumbnail", file), "");
  return whenSeen(frame, async () => frame.append(await imageOf(file, "").catch(byServer)));
}

/** A photo with a button over each face. `marks` have a box, a label and a style. */
export function boxedPhoto({ picture, width, height }, marks, onPick) {
  const boxes = marks.map(({ box: [left, top, across, down], label, style }, index) =>
    el(
      `button.box.${style}`,
      {
        type: "button",
        onclick: () => onPick(index),
        "--left": left / width,
        "--top": top / height,
        "--width": across / width,
        "--height": down / height,
        "data-low": (top + down) / height > 0.97,
        "data-right": (left + across / 2) / width > 0.7,
      },
      el("bdi", label),
    ),
  );
  const photo = el("img", { src: picture, alt: "The photo", width, height, draggable: "false" });
  return { node: el("div.scene", { "--aspect": width / height }, photo, boxes), boxes };
}
