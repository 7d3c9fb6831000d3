// Photos from the camera.

import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { Status, button } from "./feedback.js";
import { thumbnail } from "./pictures.js";
import { counted } from "./words.js";

const VIDEO = { facingMode: "user", width: { ideal: 1280 } };
const REFUSALS = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it in the address bar.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "Another program is using the camera.",
};

/** Resolves to the photos taken: as many as the user likes if `several`, or else one. */
export async function takePhotos(several) {
  const files = [];
  const status = new Status();
  const video = el("video.viewfinder", {
    autoplay: true,
    playsinline: true,
    "aria-label": "Camera",
  });
  const shots = el("div.faces.small");
  const use = button("plain", "Use photos", () => close(files), {
    disabled: true,
    hidden: !several,
  });
  const shutter = button("primary", "Take photo", take, { disabled: true });
  const { close, closed } = openDialog(
    "wide",
    "Camera",
    video,
    status.node,
    shots,
    el("div.actions.end", use, shutter),
  );

  async function take() {
    const file = await frameOf(video, `Camera ${files.length + 1}.jpg`);
    files.push(file);
    if (!several) return close(files);
    shots.append(thumbnail(file));
    Object.assign(use, { disabled: false, textContent: `Use ${counted(files.length, "photo")}` });
  }

  video.addEventListener("playing", () => {
    shutter.disabled = false;
    shutter.focus();
  });
  status.run("Starting the camera", async () => {
    const stream = await navigator.mediaDevices.getUserMedia({ video: VIDEO }).catch((error) => {
      video.remove();
      throw new Error(REFUSALS[error.name] ?? `The camera did not start: ${error.message}`);
    });
    video.srcObject = stream;
    closed.then(() => stream.getTracks().forEach((track) => track.stop()));
  });
  return (await closed) ?? [];
}

async function frameOf(video, name) {
  const canvas = el("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.95));
  return new File([blob], name, { type: blob.type });
}
