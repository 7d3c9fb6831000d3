// Erasing photos and people, after saying what will go, and then saying what is left.

import { get } from "./api.js";
import { confirmed, openDialog } from "./dialogs.js";
import { el, named } from "./dom.js";
import { announce, button } from "./feedback.js";
import { ownersOf, personOf } from "./people.js";
import { storedFace } from "./pictures.js";
import { store } from "./store.js";
import { counted, number } from "./words.js";

const PATHS_SHOWN = 10;
const LEFT = {
  copies: "Folders with copies of their photos, for you to delete",
  sidecars: "Sidecars that may name them. Writing face tags again takes out what fewface wrote",
  mentions: "Scanned files with the name in their own paths",
};

/** Each resolves to whether the user agreed. */
export async function removePerson(person, why = "") {
  const { reference, label } = personOf(person);
  const consequence =
    `${why}Their name, their ${counted(person.photos, "photo")}, their scanned faces and all ` +
    "that was learnt from them are erased for good. Your own files stay.";
  const [title, face] = [["Remove ", named(label), "?"], storedFace(person.photo_ids[0])];
  if (!(await confirmed(title, consequence, "Remove for good", face))) return false;
  const query = { name: reference, report: true };
  report(label, await store.change("DELETE", "person", { query }));
  return true;
}

export async function removePhoto(photoId) {
  const owner = (await ownersOf([photoId])).get(photoId);
  const person = owner && (await get("person", { name: owner.reference }));
  if (person?.photos === 1) return removePerson(person, "This is their last photo. ");
  const consequence = "It is erased from the gallery for good.";
  if (!(await confirmed("Remove this photo?", consequence, "Remove photo", storedFace(photoId)))) {
    return false;
  }
  await store.change("DELETE", `photos/${photoId}`);
  announce("The photo is removed.");
  return true;
}

function report(label, removal) {
  const faces = removal.faces ? `, with ${counted(removal.faces, "scanned face")}` : "";
  const words = [named(label), ` is removed${faces}.`];
  const left = Object.keys(LEFT).filter((kind) => removal[kind].length);
  if (!left.length) return announce(words);
  const { close } = openDialog(
    "medium",
    words,
    el("p.muted", "Some things outside the gallery are left as they were."),
    ...left.map((kind) => el("div", el("strong", LEFT[kind]), paths(removal[kind]))),
    el(
      "div.actions.end",
      button("primary", "Done", () => close(), { autofocus: true }),
    ),
  );
}

const paths = (all) =>
  el(
    "ul.muted.fine",
    all.slice(0, PATHS_SHOWN).map((path) => el("li", path)),
    all.length > PATHS_SHOWN && el("li", `and ${number(all.length - PATHS_SHOWN)} more`),
  );
