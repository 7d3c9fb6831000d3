// Making two enrolled people one, after showing both.

import { confirmed } from "./dialogs.js";
import { el, named } from "./dom.js";
import { announce } from "./feedback.js";
import { labelOf, personOf } from "./people.js";
import { storedFace } from "./pictures.js";
import { store } from "./store.js";
import { counted } from "./words.js";

const FACES_COMPARED = 4;

/** Resolves to whether the user agreed. */
export async function merge(person, other) {
  const [from, into] = [person, other].map(personOf);
  const words = [named(from.label), " becomes ", named(into.label), ". This cannot be undone."];
  const both = el("div.stack.both", [person, other].map(someFaces));
  if (!(await confirmed("Are these one person?", words, "Merge", both))) return false;
  const json = { name: into.reference, merge: true };
  await store.change("PATCH", "person", { query: { name: from.reference }, json });
  announce("Merged into ", named(into.label), ".");
  return true;
}

const someFaces = (person) =>
  el(
    "div.stack.tight",
    el(
      "p",
      el("strong", named(labelOf(person))),
      el("small", ` ${counted(person.photos, "photo")}`),
    ),
    el(
      "div.faces",
      person.photo_ids.slice(0, FACES_COMPARED).map((id) => storedFace(id)),
    ),
  );
