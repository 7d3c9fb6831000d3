// Storing one face under a name, and saying so with a way back.

import { call, get } from "./api.js";
import { confirmed, openDialog } from "./dialogs.js";
import { el, fill, named } from "./dom.js";
import { Status, announce, button, toast } from "./feedback.js";
import { ownersOf } from "./people.js";
import { storedFace } from "./pictures.js";
import { Scene, numberedBoxes } from "./scene.js";
import { follow, store } from "./store.js";
import { sendPhoto, whySkipped } from "./uploads.js";

/** Resolves to the number of the face that the user picks, from 1; undefined if they pick none. */
export async function chooseFace(file, person, options) {
  const found = await sendPhoto("faces", file, options);
  const scene = new Scene(found, { onPick: (place) => close(place + 1) });
  const title = ["Which face is ", named(person.label), "?"];
  const { close, closed } = openDialog("wide", title, scene.node);
  scene.mark(numberedBoxes(found.boxes));
  return closed;
}

/**
 * Enrol one face, or move it, with the user's leave, if it is enrolled as someone else.
 * Resolves to the outcome, whose status may be "moved"; undefined if they decline.
 */
export async function enrolFace(file, person, options) {
  const query = { ...options, name: person.reference, existing: person.existing, file: file.name };
  const outcome = await sendPhoto("enrol", file, query).finally(() => store.refresh());
  if (outcome.status !== "skipped") return outcome;
  if (outcome.cause !== "enrolled-as-other") throw whySkipped(outcome);
  if (await movePhoto(outcome.photo_id, person)) return { ...outcome, status: "moved" };
}

/** Resolves to whether the user agreed. */
export async function movePhoto(photoId, person) {
  const owner = (await ownersOf([photoId])).get(photoId);
  const isLast = owner && (await get("person", { name: owner.reference })).photos === 1;
  const consequence = [
    "It is now a photo of ",
    owner ? named(owner.label) : "a stranger",
    isLast ? ", who has no other and is removed with it." : ".",
  ];
  const title = ["Move this face to ", named(person.label), "?"];
  if (!(await confirmed(title, consequence, "Move", storedFace(photoId), { isMild: !isLast }))) {
    return false;
  }
  await store.change("PATCH", `photos/${photoId}`, { json: { name: person.reference } });
  return true;
}

const DONE = { added: "Enrolled as ", already: "Already enrolled as ", moved: "Moved to " };

/** It shows the face that it is about, and follows that face's name until it is dismissed. */
export function announceEnrolment({ status, photo_id: photoId }, person) {
  const name = named(person.label);
  const undo = () =>
    new Status().run("", async () => {
      await call("DELETE", `photos/${photoId}`);
      await store.refresh();
      announce("That face is no longer enrolled.");
    });
  const node = toast(
    "good",
    storedFace(photoId),
    el("span", DONE[status], name, "."),
    status === "added" && button("plain", "Undo", undo),
  );
  const { promise: gone, resolve } = Promise.withResolvers();
  follow(async () => {
    if (!node.parentNode) return resolve();
    const owners = await ownersOf([photoId]).catch(() => null);
    if (owners?.get(photoId)) fill(name, owners.get(photoId).label);
    else if (owners) node.remove();
  }, gone);
}
