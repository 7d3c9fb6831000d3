// Giving a face a name.

import { call, gallery, sendPhoto, storePhoto } from "./api.js";
import { confirmed, openDialog } from "./dialogs.js";
import { el, fill, named } from "./dom.js";
import { boxedPhoto, storedFace } from "./pictures.js";

const SUGGESTIONS = 8;
const suggestions = document.body.appendChild(el("datalist", { id: "enrolled-names" }));

/** A text field that suggests enrolled people. The browser remembers nothing typed in it. */
export function nameField(attributes) {
  const field = el("input", {
    type: "text",
    list: suggestions.id,
    autocomplete: "off",
    spellcheck: "false",
    dir: "auto",
    ...attributes,
  });
  field.addEventListener("input", async () => {
    const query = { search: field.value, limit: SUGGESTIONS };
    // A failure here will show when the name is used.
    const page = await call("GET", "people", { query }).catch(() => ({ people: [] }));
    if (field.value === query.search)
      fill(
        suggestions,
        page.people.map(({ name }) => el("option", { value: name })),
      );
  });
  field.addEventListener("blur", () => fill(suggestions));
  return field;
}

/** Resolves to the number of the face that the user clicks, from 1; undefined if they click none. */
export async function chooseFace(file, name, options) {
  const found = await sendPhoto("faces", file, options);
  const marks = found.boxes.map((box, index) => ({
    box,
    label: `Face ${index + 1}`,
    style: "choice",
  }));
  const { node } = boxedPhoto(found, marks, (index) => close(index + 1));
  const { close, closed } = openDialog(
    "wide",
    ["Which face is ", named(name), "?"],
    el("div.stage", node),
  );
  return closed;
}

/**
 * Enrol one face, or move it, with the user's leave, if it is enrolled as someone else.
 * Resolves to the outcome, whose status may be "moved"; undefined if they decline.
 */
export async function enrolFace(file, name, options) {
  const outcome = await storePhoto("enrol", file, { ...options, name, file: file.name }).catch(
    (error) => {
      if (error.cause !== "enrolled-as-other") throw error;
      return moveFace(error, name);
    },
  );
  await gallery.refresh();
  return outcome;
}

async function moveFace({ message, photoId }, name) {
  const consequence = `${message} Someone left with no photo is removed.`;
  if (
    !(await confirmed(
      ["Move this face to ", named(name), "?"],
      consequence,
      "Move",
      storedFace(photoId),
    ))
  )
    return;
  await call("PATCH", `photos/${photoId}`, { json: { name } });
  return { name, status: "moved", reason: "", photo_id: photoId };
}
